"""What may be said at each step of a dialog, and what it means.

In a phrase: (this | that), [optional], <rule>, repeated+, unlikely~.
A rule in VALUES carries the command's value.
"""

import re

from newscomm_device.player.meanings import Intent, Meaning, Step, Vocabulary
from newscomm_device.voice import names, numbers
from newscomm_device.voice.word_network import Arc, network, tokens

_SHOW = "(program | podcast | show | book)"
_THIS = "(this [one | episode | program] | that one)"
_NEXT, _PREVIOUS = "[[play | go to] the] next", "[[play | go to] the] previous"
_READ = "(play | read) [back]"
COMMANDS = {
    Intent.PAUSE: "pause [it] | stop [playing]",
    Intent.RESUME: "play | resume | continue | carry on | keep playing",
    Intent.PLAY_BOOK: "(play | resume | continue | listen to | [go] back to) (my | the) (book | audio book)",
    Intent.PLAY_NEWS: "(play | listen to) [the] [latest] news",
    Intent.PLAY_NOTES: f"{_READ} ((my | the) notes | [my | the] <list> (list | notes) | my <bare_list>)",
    Intent.PLAY_SOURCE: f"(play | listen to | switch to) (<source> | (a | another) {_SHOW})",
    Intent.PLAY_EPISODE: "[play | go to] episode [number] <episode> | play (an | another) episode",
    Intent.BACK: "(go | skip | jump) back [[by] <amount>] | rewind [<amount>] | back <amount>",
    Intent.FORWARD: "(go | skip | jump | fast) (forward | ahead) [[by] <amount>] | (skip | forward) <amount>",
    Intent.GO_TO: "(go | skip | jump) to (minute [<minute>] | <amount> | the (start | beginning))",
    Intent.FIND: "(find [stories about] | search for) (<interest> | a (word | topic))",
    Intent.NEXT: f"next [one] | {_NEXT} {_SHOW}",
    Intent.PREVIOUS: f"previous [one] | {_PREVIOUS} {_SHOW}",
    Intent.NEXT_EPISODE: f"{_NEXT} episode",
    Intent.PREVIOUS_EPISODE: f"{_PREVIOUS} episode",
    Intent.NEXT_CHAPTER: f"{_NEXT} (chapter | part)",
    Intent.PREVIOUS_CHAPTER: f"{_PREVIOUS} (chapter | part)",
    Intent.NEXT_STORY: f"{_NEXT} story | skip [this [story]]",
    Intent.PREVIOUS_STORY: f"{_PREVIOUS} story",
    Intent.FASTER: "(play [it] | go) faster | speed [it] up",
    Intent.SLOWER: "(play [it] | go) slower | slow [it] down",
    Intent.NORMAL_SPEED: "[play at | back to] (normal | regular) speed",
    Intent.LOUDER: "louder | volume up | turn (it | the volume) up",
    Intent.QUIETER: "quieter | volume down | turn (it | the volume) down",
    Intent.TIME_LEFT: "how (long | much [time]) is left | how long (left | to go) | time (left | remaining)",
    Intent.SAY_AGAIN: "(say | play) (that | it) again | say again | repeat that",
    Intent.UNDO: "undo [that]",
    Intent.MARK: "bookmark [this | that] | (add | set) a bookmark",
    Intent.WHAT_IS_THIS: "(what is | what's) (this | playing) | what am i listening to",
    Intent.KEEP: f"(keep | save) {_THIS}",
    Intent.DELETE: f"(delete | remove) {_THIS}",
    Intent.RECORD_NOTE: "(take | make | record) a (note | memo) | add a note"
    " | add [a note | something] to [my | the] <list> [list]",
    Intent.HEADLINES: "[[play | read] the] headlines | what are the headlines",
    Intent.MORE: "[tell me] more (on | about) (this | that) [story] | tell me more",
    Intent.FOLLOW: "follow (this | that) [story]",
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
VALUES = ("source", "interest", "list", "bare_list", "episode", "minute", "amount")
_ONE = " | ".join(numbers.ONES)
_TWO_FIGURES = f"{' | '.join(numbers.TEENS)} | ({' | '.join(numbers.TENS)}) [{_ONE}]"
_LARGE = f"(hundred | thousand~ [[and] (a | {_ONE}) hundred]) [[and] <count>]"


def _unlikely(phrase: str) -> str:
    """Mark each word that is not optional."""
    return re.sub(r"\[.*?\]|(\w+)", lambda found: found[0] + "~" * bool(found[1]), phrase)


RULES = {
    "count": f"{_ONE} | {_TWO_FIGURES}",
    "number": f"(zero~ | oh~~ | {_unlikely(_ONE)})+ | a~ {_LARGE}"
    f" | ({_unlikely(f'{_ONE} | {_TWO_FIGURES}')}) [{_LARGE} | oh~~ ({_ONE}) | {_unlikely(_TWO_FIGURES)}]",
    "minute": "<count> | zero | (a | one) hundred [[and] <count>]",
    "amount": "<count> (second | seconds | minute | minutes) | (a | one) minute [and a half]"
    f" | ({_ONE}) and a half minutes | half (a minute | an hour) | a couple of minutes"
    f" | ((an | one) hour | ({_ONE}) hours) [[and] <count> minutes]",
}


def any_episode() -> list[Arc]:
    """Return the ways to ask for an episode, with no favour for those on the box."""
    rules = RULES | {"number": re.sub(r"\b~", "", RULES["number"])}
    return network("[please~] [[play | go to] episode [number]] <number> [please~]", rules)


def fixed_words() -> set[str]:
    phrases = [CANCEL, *RULES.values(), *(phrase for step in STEPS.values() for phrase in step.values())]
    return {token.rstrip("~") for token in tokens(" ".join(phrases)) if token[0].isalpha()}


class Grammar:
    def __init__(self, step: Step, vocabulary: Vocabulary) -> None:
        named = names.by_rule(vocabulary)
        self.names = {name.word: name for each in named.values() for name in each}
        self._phrases = {**STEPS[step], Intent.CANCEL: CANCEL}
        self._polite = step == "command"
        self._rules = RULES | {rule: " | ".join(name.word for name in each) for rule, each in named.items()}
        listed = " | ".join(way for number in vocabulary.episodes for way in numbers.wordings(number))
        # Any number may be said, so that one that is not on the box is not mistaken for one that is.
        self._rules["episode"] = f"{listed} | <number>" if listed else "<number>"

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
        if name := next((self.names[part] for part in parts.values() if part in self.names), None):
            return name.text, said.replace(name.word, name.spoken)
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
