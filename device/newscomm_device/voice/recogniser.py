"""Listen until the speech ends, and say what it meant."""

from collections.abc import Iterable
from dataclasses import replace

from newscomm_device.player.meanings import Intent, Meaning, Step, Vocabulary
from newscomm_device.voice import numbers
from newscomm_device.voice.decoder import Decoder, Fit, Speech
from newscomm_device.voice.endpoint import MARGIN, RATE, Block, Endpointer
from newscomm_device.voice.grammar import Grammar, any_episode

PAUSE_S = 0.7
DIGITS_PAUSE_S = 1.0  # People stop to think between digits.
LULL_S = MARGIN / RATE
LONGEST_S = 10.0
STOP_GRACE = 2.0  # Its consonants are faint, and to stop by mistake does little harm.
UNHEARD = 28.0  # The misfit of a word that the grammar needed and nobody said.
PLAIN_DIGITS = 52.0  # A strain that talk seldom comes under. It saves a pass at each lull between digits.
NUMBER_LEAD = 150.0  # How much cheaper other digits must be, to doubt an episode.
_TEEN_OR_TY = {*numbers.TEENS[3:], *numbers.TENS[1:]}  # The model often hears "forty" as a good "fourteen".
_ANY_EPISODE = "any episode"
# The misfits past which speech is doubted, and refused. An answer is expected, so it is refused later.
LIMITS: dict[Step, tuple[int, int]] = {"command": (0, 0), "episode": (10, 30), "yes-no": (10, 50)}


class Recogniser:
    def __init__(self) -> None:
        self._decoder = Decoder()
        self._grammars: dict[Step, tuple[Vocabulary, Grammar]] = {}
        self._decoder.add(_ANY_EPISODE, any_episode(), {})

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
        grammar = Grammar(step, vocabulary)
        self._decoder.add(step, grammar.arcs(), {word: name.ways for word, name in grammar.names.items()})
        self._grammars[step] = vocabulary, grammar

    def _understand(self, endpointer: Endpointer, step: Step) -> Meaning:
        vocabulary, grammar = self._grammars[step]
        speech = self._decoder.measure(endpointer.speech(endpointer.start), trust_mean=step != "command")
        fit = self._decoder.fit(step, speech)
        is_plain = step == "episode" and len(fit.words) > 1 and fit.strain < PLAIN_DIGITS
        misfit, worst = (0, 0) if is_plain else self._decoder.misfits(fit, speech)
        doubted, refused = LIMITS.get(step, (0, 10))
        if misfit > refused + STOP_GRACE * (fit.words == ["stop"]):
            return Meaning(Intent.OTHER)
        meaning = grammar.meaning(fit.words, doubtful=misfit > doubted or worst > UNHEARD)
        is_episode = step == "episode" or meaning.intent is Intent.PLAY_EPISODE
        if is_episode and meaning.value in vocabulary.episodes and not meaning.doubtful:
            return replace(meaning, doubtful=self._may_be_another(speech, fit, str(meaning.value)))
        return meaning

    def _may_be_another(self, speech: Speech, fit: Fit, figures: str) -> bool:
        """Say whether an episode sounds like another, or won only by being on the box."""
        if [word for word in fit.words if word != "please"][-1] in _TEEN_OR_TY:
            return True
        rival = self._decoder.fit(_ANY_EPISODE, speech)
        words, lead = rival.words, fit.cost - rival.cost
        other = numbers.numerals(" ".join(words))
        if other == figures or len(other) > len(figures):  # Any breath can be made into one more digit.
            return False
        return lead > NUMBER_LEAD or not {*numbers.TEENS, *numbers.TENS, "hundred"}.isdisjoint(words)
