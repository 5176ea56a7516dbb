"""Which of the words that were said, or written, are on a list. Needs no model."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from newscomm_shared.errors import NewsCommError

MOST_ENTRIES, LONGEST_PHRASE, LONGEST_ENTRY = 2000, 5, 80
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese: a letter is a token.
_LETTER = rf"(?:(?![{UNSPACED}])(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff]))"
_TOKEN = re.compile(rf"[{UNSPACED}]|{_LETTER}+(?:(?:['\u2019]|[*#@$%!]+){_LETTER}+)*(?:\*\*+)?")
_MASK = re.compile(r"[*#@$%!]+")
_ACCENTS = re.compile(r"(?<=[A-Za-z])[\u0300-\u036f]+")
# Without the s, each means something else.
_NO_PLURALS = ("aids", "arms", "customs", "goods", "mars", "news", "states", "times", "wales", "windows")
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
_SAME = {str(n): name for n, name in enumerate(_NUMBERS.split())} | {
    "mr": "mister",
    "mrs": "missus",
    "dr": "doctor",
    "grey": "gray",
    "ok": "okay",
}


class Match(NamedTuple):
    """`first` and `last` are places in what was searched."""

    entry: str
    first: int
    last: int


def parse_words(text: str) -> tuple[str, ...]:
    """Read a list whose entries are parted by commas, semicolons, tabs or lines. Spaces make a phrase.

    A star at either end of a single word stands for any letters, and `#` and a space begin a comment.
    """
    entries: dict[str, None] = {}
    for piece in re.split(r"[,;\t\r\n\u3001\u060c]", re.sub(r"(?m)(^|\s)#(\s.*|$)", "", _fold(text))):
        piece = re.sub(r"^(\d+[.)]|[-*\u2022])\s+", "", piece.strip()).strip("\"'\u201c\u201d\u2018[] ")
        entry = " ".join(piece.split())
        if len(entry) > LONGEST_ENTRY or entry.count(" ") >= LONGEST_PHRASE:
            raise NewsCommError(f"{entry[:40]!r} is too long for a phrase; put commas between the words")
        if _TOKEN.search(entry):
            entries[entry] = None
        if len(entries) > MOST_ENTRIES:
            raise NewsCommError(f"a list may have at most {MOST_ENTRIES} words")
    return tuple(entries)


@cache
def english_list() -> tuple[str, ...]:
    return parse_words(files(__package__).joinpath("english.txt").read_text("utf-8"))


def mask(text: str, words: Sequence[str]) -> str:
    """Return a title with "bleep" for each listed word."""
    found = list(_TOKEN.finditer(text))
    parts, done = [], 0
    for _, first, last in find([token[0] for token in found], words):
        if found[first].start() >= done:
            parts += [text[done : found[first].start()], "bleep"]
        done = max(done, found[last].end())
    return "".join(parts) + text[done:]


def find(said: Sequence[str], words: Sequence[str], *, inflected: bool = True) -> Iterator[Match]:
    """Yield the matches in order, the longest at each place. `said` may have capitals and punctuation."""
    listed = _listed(tuple(words), inflected)
    heard = [(place, token) for place, text in enumerate(said) for token in tokens(text)]
    for index, (place, token) in enumerate(heard):
        for entry, parts in listed.starting_with(token):
            if last := listed.end_of(parts, heard[index : index + len(parts)]):
                yield Match(entry, place, last[0])
                break


def find_each(said: Sequence[str], interests: Sequence[str]) -> Iterator[Match]:
    """Yield every match of every entry, so that none depends on what else is listed.

    Accents do not count, and a plural finds its singular. A masked word might be any, so it matches none.
    """
    entries = defaultdict(list)
    for interest in interests:
        entries[_unaccented(interest)].append(interest)
    listed = _listed(tuple(entries), True, singular=True)
    heard = [(place, token) for place, text in enumerate(said) for token in _plain_tokens(text)]
    for index, (place, token) in enumerate(heard):
        for entry, parts in listed.starting_with(token):
            if last := listed.end_of(parts, heard[index : index + len(parts)]):
                yield from (Match(interest, place, last[0]) for interest in entries[entry])


@lru_cache(50_000)
def _plain_tokens(text: str) -> list[str]:
    return ["" if _MASK.search(token) else token for token in tokens(_unaccented(text))]


def _unaccented(text: str) -> str:
    """Only of Latin letters. In other scripts a mark makes another letter."""
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


def _singulars(word: str) -> set[str]:
    """Return what an English plural may be the plural of."""
    if not word.endswith("s") or word.endswith(("ss", "us", "is", "ics")) or word in _NO_PLURALS:
        return set()
    stems = {word[:-1], re.sub("ies$", "y", word), re.sub("(?<=ss|ch|sh|.x|.o|us)es$", "", word)}
    return {stem + ending for stem in stems if len(stem) > 2 for ending in ("", "'s")}


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(_fold(text))


def inflections(word: str) -> set[str]:
    """Return a word with its regular English endings. Some will be no words, which does no harm."""
    if len(word) < 3:
        return {word}
    plural = word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
    stems = {word}
    if re.search(r"[^aeiou]y$", word):
        return {word, word + "'s", word + "ing", word[:-1] + "ies", word[:-1] + "ied"}
    if re.search(r"[aeiouy].*e$", word):
        stems = {word, word[:-1]}
    elif re.search(
        r"(^|[^aeiou])[aeiou][bdglmnprt]$", word
    ):  # Cared is not from car, but visited is of visit.
        stems = {word + word[-1]} | ({word} if len(re.findall("[aeiouy]+", word)) > 1 else set())
    endings = ("ed", "ing", "ings", "in") if len(word) > 3 or word not in stems else ("ed", "ing")
    irregular = {word + "es"} if word.endswith("o") else set()  # Potatoes, but also pianos.
    return {word, plural, *irregular, word + "'s", *(stem + ending for stem in stems for ending in endings)}


def unmasked(token: str, entry: str) -> str:
    """Return the form of an entry that a token such as f***ing stands for, else the token."""
    forms = {form for part in tokens(entry) for form in inflections(part)}
    return _behind(token, forms) or token


def _behind(token: str, forms: set[str]) -> str | None:
    """Return the form that a masked token fits best, if it fits any."""
    if len(_MASK.findall(token)) > 4:
        return None
    # Whisper does not count its stars with care.
    pattern = _MASK.sub(lambda stars: f".{{1,{len(stars[0]) + 1}}}", token)
    fitting = [form for form in sorted(forms) if re.fullmatch(pattern, form)]
    return min(fitting, key=lambda form: abs(len(form) - len(token)), default=None)


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'").replace("\ufeff", "")


def _spelling(token: str) -> str:
    """One spelling for what sounds the same, as Whisper chooses freely between them."""
    return _SAME.get(token) or re.sub(r"(?<=\w{3})our(?=(s|ed|ing|ite|able)?$)", "or", token)


class _Listed:
    def __init__(self, words: tuple[str, ...], inflected: bool, singular: bool = False) -> None:
        self._entries: list[tuple[str, list[str]]] = []
        self._forms: dict[str, set[str]] = {}
        for entry in words:
            parts = [_fold(entry)] if _is_open(entry) else tokens(entry)
            # Whisper may write a phrase as one word.
            self._entries += [
                (entry, one) for one in ([parts, ["".join(parts)]] if parts[1:] else [parts]) if one
            ]
        self._entries.sort(key=lambda one: (-len(one[1]), _is_open(one[0])))
        self._by_form: dict[str, list[int]] = {}
        for index, (_, parts) in enumerate(self._entries):
            for part in parts:
                stem = _spelling(part.strip("*") if _is_open(part) else part)
                self._forms[part] = inflections(stem) if inflected else {stem}
                if singular:
                    self._forms[part] |= set(map(_spelling, _singulars(stem)))
            for form in self._forms[parts[0]]:
                self._by_form.setdefault(form, []).append(index)
        self._open = [index for index, (entry, _) in enumerate(self._entries) if _is_open(entry)]
        self.starting_with = lru_cache(50_000)(self._starting_with)

    def end_of(self, parts: list[str], run: list[tuple[int, str]]) -> tuple[int, str] | None:
        """Return the last of a run of places and tokens, if the run is this phrase."""
        is_said = len(run) == len(parts) and all(
            map(self.fits, (token for _, token in run), parts, strict=True)
        )
        return run[-1] if is_said else None

    def fits(self, token: str, part: str) -> bool:
        if _spelling(token) in self._forms[part]:
            return True
        if _MASK.search(token) and _behind(token, self._forms[part]):
            return True
        return _is_open(part) and fnmatchcase(token, part)

    def _starting_with(self, token: str) -> list[tuple[str, list[str]]]:
        likely = sorted({*self._by_form.get(_spelling(token), ()), *self._open})
        entries = self._entries if _MASK.search(token) else [self._entries[index] for index in likely]
        return [(entry, parts) for entry, parts in entries if self.fits(token, parts[0])]


def _is_open(entry: str) -> bool:
    return "*" in entry and bool(re.fullmatch(r"\*?\w+\*?", entry))


_listed = lru_cache(8)(_Listed)
