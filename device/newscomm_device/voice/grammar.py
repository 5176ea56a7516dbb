"""What may be said at each step of a dialog, and what it means.

In a phrase: (this | that), [optional], <rule>, repeated+, unlikely~.
A rule in VALUES carries the command's value.
"""

import re

from newscomm_device.player.meanings import Intent, Meaning, Step, Vocabulary
from newscomm_device.voice import numbers
from newscomm_device.voice.word_network import Arc, network, tokens

_SHOW = "(program | podcast | show | book)"
_THIS = "(this [one | episode | program] | that one)"
COMMANDS = {
    Intent.PLAY_NEWS: "(play | listen to) [the] [latest] news",
    Intent.PLAY_NOTES: "play [back] (my | the) notes",
    Intent.PLAY_SOURCE: f"(play | listen to | switch to) (<source> | (a | another) {_SHOW})",
    Intent.PLAY_EPISODE: "[play | go to] episode [number] <episode> | play (an | another) episode",
    Intent.BACK: "(go | skip | jump) back [[by] <amount>] | rewind [<amount>] | back <amount>",
    Intent.FORWARD: "(go | skip | jump | fast) (forward | ahead) [[by] <amount>] | (skip | forward) <amount>",
    Intent.GO_TO: "(go | skip | jump) to (minute [<minute>] | <amount> | the (start | beginning))",
    Intent.FIND: "(find [stories about] | search for) (<interest> | a (word | topic))",
    Intent.NEXT_STORY: "[[play | go to] the] next story | skip this story",
    Intent.PREVIOUS_STORY: "[[play | go to] the] previous story",
    Intent.FASTER: "(play [it] | go) faster | speed [it] up",
    Intent.SLOWER: "(play [it] | go) slower | slow [it] down",
    Intent.WHAT_IS_THIS: "(what is | what's) (this | playing) | what am i listening to",
    Intent.KEEP: f"(keep | save) {_THIS}",
    Intent.DELETE: f"(delete | remove) {_THIS}",
    Intent.RECORD_NOTE: "(take | make | record) a (note | memo)",
    Intent.HELP: "help me | what can i say",
}
STEPS: dict[Step, dict[Intent, str]] = {
    "command": COMMANDS,
    "source": {Intent.VALUE: "[play] <source>", Intent.PLAY_NEWS: "[play] the news"},
    "amount": {Intent.VALUE: "<amount> | [minute] <minute>"},
    "episode": {Intent.VALUE: "[episode] <episode>"},
    "yes-no": {Intent.YES: "yes [please] | yeah~", Intent.NO: "no [thanks | thank you]"},
}
CANCEL = "cancel [that] | never mind"
VALUES = ("source", "interest", "episode", "minute", "amount")
_ONE = " | ".join(numbers.ONES)
RULES = {
    "count": f"{_ONE} | {' | '.join(numbers.TEENS)} | ({' | '.join(numbers.TENS)}) [{_ONE}]",
    "digit": " | ".join(f"{word}~" for word in ("zero", "oh~", *numbers.ONES)),
    "minute": "<count> | zero | (a | one) hundred [[and] <count>]",
    "amount": "<count> (second | seconds | minute | minutes) | (a | one) minute [and a half]"
    f" | ({_ONE}) and a half minutes | half (a minute | an hour) | a couple of minutes"
    f" | ((an | one) hour | ({_ONE}) hours) [[and] <count> minutes]",
}


class Grammar:
    """A name is one word to the decoder, such as name_3, so nothing in it is ever read as grammar."""

    def __init__(self, step: Step, vocabulary: Vocabulary, names: dict[str, str]) -> None:
        self.names = names
        self._phrases = {**STEPS[step], Intent.CANCEL: CANCEL}
        self._polite = step == "command"
        self._rules = dict(RULES)
        for rule, listing in (("source", vocabulary.sources), ("interest", vocabulary.interests)):
            self._rules[rule] = " | ".join(word for word, name in self.names.items() if name in listing)
        listed = " | ".join(way for number in vocabulary.episodes for way in numbers.wordings(number))
        # Any digits may be said, so that a number that is not on the box is not mistaken for one that is.
        self._rules["episode"] = f"{listed} | <digit>+" if listed else "<digit>+"

    def arcs(self) -> list[Arc]:
        top = " | ".join(self._phrases.values())
        return network(f"[please] ({top}) [please]" if self._polite else top, self._rules)

    def meaning(self, words: list[str], *, doubtful: bool) -> Meaning:
        said = "".join(f"{word} " for word in words if word != "please")
        for intent, phrase in self._phrases.items():
            if match := re.fullmatch(self._pattern(phrase.replace("[please]", "")), said):
                parts = {name.rstrip("_"): text.strip() for name, text in match.groupdict().items() if text}
                return Meaning(intent, *self._value(intent, said.strip(), parts), doubtful)
        return Meaning(Intent.OTHER)

    def _value(self, intent: Intent, said: str, parts: dict[str, str]) -> tuple[str | int | None, str]:
        if word := parts.get("source") or parts.get("interest"):
            return self.names[word], said.replace(word, self.names[word])
        if number := parts.get("episode"):
            return int(numbers.numerals(number)), said.replace(number, numbers.numerals(number))
        if amount := parts.get("amount") or parts.get("minute"):
            return numbers.seconds(amount), said
        return (0 if intent == Intent.GO_TO and " the " in said else None), said

    def _pattern(self, phrase: str, *, named: bool = True) -> str:
        """Return a phrase as a regular expression over words that each end in a space."""
        pattern = ""
        for token in tokens(phrase.replace("~", "")):
            if token.startswith("<"):
                rule = token[1:-1]
                group = f"P<{rule}{'_' * len(pattern)}>" if named and rule in VALUES else ":"
                pattern += f"(?{group}{self._pattern(self._rules[rule], named=False) or '(?!)'})"
            else:
                pattern += {"(": "(?:", "[": "(?:", "]": ")?", ")": ")", "|": "|", "+": "+"}.get(
                    token, f"{token} "
                )
        return pattern
