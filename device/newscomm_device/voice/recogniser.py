"""Listen until the speech ends, and say what it meant."""

from collections.abc import Iterable
from dataclasses import replace

from newscomm_device.player.meanings import Intent, Meaning, Step, Vocabulary
from newscomm_device.voice import numbers, small_talk
from newscomm_device.voice.decoder import Decoder, Fit, Speech
from newscomm_device.voice.endpoint import MARGIN, RATE, Block, Endpointer
from newscomm_device.voice.grammar import Grammar, any_episode, fixed_words
from newscomm_device.voice.word_network import END

PAUSE_S = 0.7
DIGITS_PAUSE_S = 1.0  # People stop to think between digits.
LULL_S = MARGIN / RATE
LONGEST_S = 10.0
DOUBTFUL, REJECTED = 9.0, 15.0  # Misfits.
# The answer to these questions is short and expected, so a poor fit is doubted long before it is refused.
LENIENT: dict[Step, tuple[float, float]] = {"yes-no": (REJECTED, 60.0), "episode": (REJECTED, 35.0)}
UNHEARD = 40.0  # The misfit of a word that the grammar needed and nobody said.
# Some short command is near any short remark, so one of this few phones must also hold off small talk.
SHORT_PHONES = 10
# How much cheaper a rival must be: small talk to refuse a command, other digits to doubt an episode.
SMALL_TALK_LEAD, NUMBER_LEAD = 175.0, 150.0
STOP_LEAD = 400.0  # Its consonants are faint, and to stop by mistake does little harm.
_SMALL_TALK, _ANY_EPISODE = "small talk", "any episode"


class Recogniser:
    def __init__(self) -> None:
        self._decoder = Decoder()
        self._grammars: dict[Step, tuple[Vocabulary, Grammar]] = {}
        self._decoder.learn({*small_talk.WORDS, *fixed_words()}, {})
        self._decoder.add(_SMALL_TALK, [*((0, 1, word) for word in small_talk.WORDS), (1, END, "")], {})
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
        doubtful, rejected = LENIENT.get(step, (DOUBTFUL, REJECTED))
        if fit.misfit > rejected or (step == "command" and self._is_small_talk(speech, fit)):
            return Meaning(Intent.OTHER)
        meaning = grammar.meaning(fit.words, doubtful=fit.misfit > doubtful or fit.worst_misfit > UNHEARD)
        is_episode = step == "episode" or meaning.intent is Intent.PLAY_EPISODE
        if is_episode and meaning.value in vocabulary.episodes and not meaning.doubtful:
            return replace(meaning, doubtful=self._is_other_number(speech, fit, str(meaning.value)))
        return meaning

    def _is_small_talk(self, speech: Speech, fit: Fit) -> bool:
        lead = STOP_LEAD if fit.words == ["stop"] else SMALL_TALK_LEAD
        return fit.phones <= SHORT_PHONES and self._decoder.rival(_SMALL_TALK, speech, fit)[1] > lead

    def _is_other_number(self, speech: Speech, fit: Fit, figures: str) -> bool:
        """Say whether an episode won only by being on the box."""
        words, lead = self._decoder.rival(_ANY_EPISODE, speech, fit)
        other = numbers.numerals(" ".join(words))
        if other == figures or len(other) > len(figures):  # Any breath can be made into one more digit.
            return False
        return lead > NUMBER_LEAD or not {*numbers.TEENS, *numbers.TENS, "hundred"}.isdisjoint(words)
