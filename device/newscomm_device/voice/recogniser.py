"""Listen until the speech ends, and say what it meant."""

import zlib
from collections.abc import Iterable

from newscomm_device.player.meanings import Intent, Meaning, Step, Vocabulary
from newscomm_device.voice.decoder import Decoder
from newscomm_device.voice.endpoint import MARGIN, RATE, Block, Endpointer
from newscomm_device.voice.grammar import Grammar

PAUSE_S = 0.7
DIGITS_PAUSE_S = 1.0  # People stop to think between digits.
LULL_S = MARGIN / RATE
LONGEST_S = 10.0
DOUBTFUL, REJECTED = 9.0, 15.0  # Misfits.
# The answer to these questions is short and expected, so a poor fit is doubted long before it is refused.
LENIENT: dict[Step, tuple[float, float]] = {"yes-no": (REJECTED, 60.0), "episode": (REJECTED, 35.0)}


class Recogniser:
    def __init__(self) -> None:
        self._decoder = Decoder()
        self._grammars: dict[Step, tuple[Vocabulary, Grammar]] = {}

    def listen(self, blocks: Iterable[Block], step: Step, vocabulary: Vocabulary) -> Meaning:
        """Read blocks only until the speech has ended. Nothing of them is kept."""
        self.prepare(step, vocabulary)
        pause_s = DIGITS_PAUSE_S if step == "episode" else PAUSE_S
        endpointer, meaning, decoded_to = Endpointer(), Meaning(Intent.SILENCE), 0
        for block in blocks:
            endpointer.add(block)
            if endpointer.is_over(pause_s=pause_s, longest_s=LONGEST_S):
                break
            # Decode in each lull, so that the answer is ready if the lull proves to be the end.
            if endpointer.end != decoded_to and endpointer.quiet_s >= LULL_S:
                meaning, decoded_to = self._understand(endpointer, step), endpointer.end
        return meaning if endpointer.end == decoded_to else self._understand(endpointer, step)

    def prepare(self, step: Step, vocabulary: Vocabulary) -> None:
        """Build a step's grammar, if it is not built. `listen` does so too, but before it reads a block."""
        if step in self._grammars and self._grammars[step][0] == vocabulary:
            return
        names, ways = {}, {}
        for name in (*vocabulary.sources, *vocabulary.interests):
            if said := vocabulary.pronunciations.get(name):
                # The decoder cannot forget a word, so a new pronunciation needs a new one.
                word = f"name_{zlib.crc32(ascii((name, said)).encode())}"
                names[word], ways[word] = name, said
        grammar = Grammar(step, vocabulary, names)
        self._decoder.add(step, grammar.arcs(), ways)
        self._grammars[step] = vocabulary, grammar

    def _understand(self, endpointer: Endpointer, step: Step) -> Meaning:
        fit = self._decoder.fit(step, endpointer.speech(endpointer.start))
        doubtful, rejected = LENIENT.get(step, (DOUBTFUL, REJECTED))
        if fit.misfit > rejected:
            return Meaning(Intent.OTHER)
        return self._grammars[step][1].meaning(fit.words, doubtful=fit.misfit > doubtful)
