"""Turn phrases into the smallest network of words that says them, which is the quickest to search."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

END = -1
Arc = tuple[int, int, str]  # From a state, to a state, by a word. State 0 is the start; "" leads to END.


def tokens(phrase: str) -> list[str]:
    return re.findall(r"<\w+>|[\w'~]+|\S", phrase)


def network(phrase: str, rules: Mapping[str, str]) -> list[Arc]:
    """An empty rule cannot be said, and nor can a phrase that needs it."""
    places = _Places(rules)
    whole = places.choice(tokens(phrase)[::-1])
    for place in whole.last:
        places.next[place].add(END)
    states = [frozenset(whole.first)]  # A state is the places that may be said next.
    numbers, exits = {states[0]: 0}, []
    for state in states:
        by_word: defaultdict[str, set[int]] = defaultdict(set)
        for place in state - {END}:
            by_word[places.words[place]] |= places.next[place]
        exits.append({"": END} if END in state else {})
        for word, following in sorted(by_word.items()):
            if numbers.setdefault(target := frozenset(following), len(states)) == len(states):
                states.append(target)
            exits[-1][word] = numbers[target]
    return _merged(_without_dead_ends(exits))


def _without_dead_ends(exits: list[dict[str, int]]) -> list[dict[str, int]]:
    live = {END}
    while more := {state for state, ways in enumerate(exits) if not live.isdisjoint(ways.values())} - live:
        live |= more
    return [{word: to for word, to in ways.items() if to in live} for ways in exits]


def _merged(exits: list[dict[str, int]]) -> list[Arc]:
    """Join the states from which the same words can be said."""
    group = dict.fromkeys(range(len(exits)), 0) | {END: END}
    while True:
        kinds: dict[tuple[tuple[str, int], ...], int] = {}
        finer = {
            state: kinds.setdefault(tuple((word, group[to]) for word, to in ways.items()), len(kinds))
            for state, ways in enumerate(exits)
        } | {END: END}
        if finer == group:
            return [(state, to, word) for ways, state in kinds.items() for word, to in ways]
        group = finer


class _Part(NamedTuple):
    first: set[int]
    last: set[int]
    optional: bool


class _Places:
    """Glushkov's construction: number each word of a phrase, and list which may follow which."""

    def __init__(self, rules: Mapping[str, str]) -> None:
        self._rules = rules
        self.words: list[str] = []
        self.next: defaultdict[int, set[int]] = defaultdict(set)

    def choice(self, rest: list[str]) -> _Part:
        """Read up to the closing bracket. The next token is the last of `rest`."""
        ways = [self._sequence(rest)] if rest else []
        while rest and rest.pop() == "|":
            ways.append(self._sequence(rest))
        first, last = {p for way in ways for p in way.first}, {p for way in ways for p in way.last}
        return _Part(first, last, any(way.optional for way in ways))

    def _sequence(self, rest: list[str]) -> _Part:
        head = _Part(set(), set(), True)
        while rest and rest[-1] not in ("|", ")", "]"):
            item = self._item(rest)
            self._join(head, item)
            first = head.first | item.first if head.optional else head.first
            last = head.last | item.last if item.optional else item.last
            head = _Part(first, last, head.optional and item.optional)
        return head

    def _item(self, rest: list[str]) -> _Part:
        if (token := rest.pop()) in ("(", "["):
            item = self.choice(rest)
            item = item._replace(optional=item.optional or token == "[")
        elif token.startswith("<"):
            item = self.choice(tokens(self._rules[token[1:-1]])[::-1])
        else:
            item = _Part({len(self.words)}, {len(self.words)}, False)
            self.words.append(token)
        if rest[-1:] == ["+"]:
            rest.pop()
            self._join(item, item)
        return item

    def _join(self, before: _Part, after: _Part) -> None:
        for place in before.last:
            self.next[place] |= after.first
