"""Listen until the speech ends, and say what it meant."""

import zlib
from collections.abc import Iterable

from newscomm_device.voice.decoder import Decoder
from newscomm_device.voice.endpoint import MARGIN, Block, Endpointer
from newscomm_device.voice.grammar import Grammar
from newscomm_device.voice.meanings import RATE, Intent, Meaning, Step, Vocabulary

PAUSE_S = 0.7
LONGEST_S = 10.0
SURE, REJECTED = 45.0, 55.0


class Recogniser:
    def __init__(self) -> None:
        self._decoder = Decoder()
        self._grammars: dict[Step, tuple[Vocabulary, Grammar]] = {}

    def listen(self, blocks: Iterable[Block], step: Step, vocabulary: Vocabulary) -> Meaning:
        """Take blocks only until the speech has ended. Nothing of them is kept."""
        self.prepare(step, vocabulary)
        endpointer, meaning, decoded_to = Endpointer(), Meaning(Intent.SILENCE), 0
        for block in blocks:
            endpointer.add(block)
            if endpointer.is_over(pause_s=PAUSE_S, longest_s=LONGEST_S):
                break
            if endpointer.end != decoded_to and endpointer.quiet_s >= MARGIN / RATE:
                meaning, decoded_to = self._understand(endpointer, step), endpointer.end
        return meaning if endpointer.end == decoded_to else self._understand(endpointer, step)

    def prepare(self, step: Step, vocabulary: Vocabulary) -> None:
        """Build a step's grammar, if it is not built. `listen` does so too, but before it takes a block."""
        if step in self._grammars and self._grammars[step][0] == vocabulary:
            return
        ways = {
            name: vocabulary.pronunciations.get(name) for name in (*vocabulary.sources, *vocabulary.interests)
        }
        words = {f"name_{zlib.crc32(repr((name, way)).encode())}": name for name, way in ways.items() if way}
        grammar = Grammar(step, vocabulary, words)
        self._decoder.add(step, grammar.arcs(), {word: ways[name] for word, name in words.items()})
        self._grammars[step] = vocabulary, grammar

    def _understand(self, endpointer: Endpointer, step: Step) -> Meaning:
        fit = self._decoder.fit(step, endpointer.speech(endpointer.start))
        if fit.misfit > REJECTED:
            return Meaning(Intent.OTHER)
        return self._grammars[step][1].meaning(fit.words, doubtful=fit.misfit > SURE)
