"""Read how a book's files and folders are numbered: in digits, words or Roman numerals."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from roman_numerals import InvalidRomanNumeralError, RomanNumeral
from text_to_num import alpha2digit

from newscomm_server.titles import name_to_words, natural_key

DISC = "cd|dis[ck]|disco|disque|dysk|диск"
# What a part is called in each language that text2num reads. The first of equals wins.
_PARTS = {
    "en": "part|pt|chapter|chap|ch|section|side|tape|cassette|act|track",
    "de": "teil|kapitel|seite|kassette",
    "fr": "partie|chapitre",
    "es": "parte|cap[ií]tulo",
    "it": "parte|capitolo",
    "pt": "parte|cap[ií]tulo",
    "nl": "deel|hoofdstuk",
    "da": "del|kapitel",
}
# With only a number these name a part, though with a title some name a book of a series.
_VOLUME = (
    "book|volume|vol|chapters|d|buch|band|livre|tome|libro|tomo|livro|boek|bog|bind"
    "|часть|частина|глава|книга|том|część|tom|část|díl|osa|rész|bölüm|μέρος"
)
_MISSED = {"segundo": "dos", "premiere": "première"}  # By text2num: a unit of time, and a lost accent.
_NUMBER = r"(?:\d+(?:st|nd|rd|th|ème|ère|er|e|º|ª)?|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))\b"

# Each in the order of reading.
_FRONT = (
    "opening credits|title page",
    "dedication|epigraph|widmung|dédicace|dedicatoria",
    "foreword|forward$|vorwort|avant propos|voorwoord|forord",
    "pr[eé]face|prefa[cz]io|prefácio|prefazione",
    "intro|introduction|einleitung|introducci[oó]n|introduzione|introdução|inleiding|indledning",
    "prolog|prologue|pr[oó]logo|proloog|prelude|пролог",
)
_BACK = (
    "conclusion",
    "epilog|[eé]pilogue|ep[ií]logo|epiloog|эпилог",
    "afterword|postscript|nachwort|postface|postfazione|posfácio|nawoord|efterord",
    "appendix|appendices|anhang|annexe|ap[eéê]ndice|appendice|glossary",
    "acknowledge?ments?|about the author|danksagung|remerciements",
    "outro|(?:closing |end )?credits",
    "bonus|extras",
)
_MATTER = re.compile(
    rf"[^\w/]*\b(?:the |author.?s )?(?:{'|'.join(f'({words})' for words in (*_FRONT, *_BACK))})(?![^\W\d])",
    re.IGNORECASE,
)
_FIRST, _LAST = "\x01", "\U0010fffd"
_BYTES = {0xDC00 + byte: 0xF700 + byte for byte in range(0x80, 0x100)}
UNREADABLE = re.compile("[\uf780-\uf7ff]")


def storable(name: str) -> str:
    """Give each byte that is not UTF-8 a private character, so that such names stay apart and in order."""
    return name.translate(_BYTES)


def is_marked(name: str) -> bool:
    """Whether a name begins as `CD1`, `Part Two: Winter` and `Erstes Kapitel` do."""
    return any(
        re.match(
            rf"\W*(?:(?:{DISC}|{words})(?:(?=\d)|\W+)(?:the )?(?:{_NUMBER}|[a-h]\W*$)"
            rf"|(?:the )?{_NUMBER}\W*(?:{DISC}|{words})\W*(?:$|[-:,]))",
            _in_digits(name, language),
        )
        for language, words in _PARTS.items()
    )


def is_only_a_part(name: str) -> bool:
    """Whether a name says where something comes in a book, and so is not a title."""
    bare = (
        rf"(?:\d\d?|0\d\d|(?:{_VOLUME})(?:(?=\d)|\W+)(?:the )?{_NUMBER})(?:(?: of |-)\d\d?)?"
        rf"|{_NUMBER}\W*(?:{_VOLUME})|第\w{{1,3}}[部章卷巻]"
    )
    return bool(
        is_marked(name)
        or _MATTER.fullmatch(_spaced(name))
        or re.fullmatch(rf"(?=\D){_NUMBER}", name, re.IGNORECASE)
        or re.fullmatch(bare, _spaced(name))
        or any(re.fullmatch(rf"(?=.*[a-z])(?:{bare})", _in_digits(name, language)) for language in _PARTS)
    )


@lru_cache(maxsize=20_000)
def split_mark(name: str) -> tuple[str, str]:
    """Part `Emma (Disc 2)` into `Emma` and `Disc 2)`. Most names have no such mark."""
    for word in re.finditer(r"(?<![^\W_])\w|(?<=[a-z])[A-Z]", name):
        if is_marked(name[word.start() :]):
            return name[: word.start()].rstrip(" -–_,.:(["), name[word.start() :]  # noqa: RUF001
    return name, ""


def order_keys(parts: Sequence[Sequence[str]]) -> list[str]:
    """Return text that sorts a book's files. Each is given as its folders in the book, then its stem."""
    folders = _keys({name for part in parts for name in part[:-1]})
    stems = _keys({part[-1] for part in parts})
    return ["/".join([*map(folders.__getitem__, part[:-1]), stems[part[-1]]]) for part in parts]


def _keys(names: Collection[str]) -> dict[str, str]:
    """A word is a number in one language and not in another, so the names are read together."""
    language = max(_PARTS, key=lambda one: sum(_in_digits(name, one) != _spaced(name) for name in names))
    texts = {name: _in_digits(name, language) for name in names}
    words = {word for text in texts.values() for word in re.findall(r"\w+", text)}
    # Among parts A, B and C, the last is not the hundredth.
    is_roman = "b" not in words and any(_roman(word) != word for word in words - {"c", "l"})
    return {
        name: _key(re.sub(r"\w+", lambda word: _roman(word[0]), text) if is_roman else text)
        for name, text in texts.items()
    }


def _key(text: str) -> str:
    key = natural_key(Path(re.sub(rf"\b(?:{DISC})\W*(?=\d)", "cd", text) + ".x"))
    if not (matter := _MATTER.search(key)):
        return key
    # Marked where it stands, so that `07 Introduction` is still the seventh.
    rank = matter.lastindex or 0
    return f"{key[: matter.start()]}{_FIRST if rank <= len(_FRONT) else _LAST}{rank:02}{key[matter.end() :]}"


def _roman(word: str) -> str:
    if re.fullmatch("[ivxlc]+", word):
        with suppress(InvalidRomanNumeralError):
            return str(int(RomanNumeral.from_string(word)))
    return word


@lru_cache(maxsize=20_000)
def _spaced(name: str) -> str:
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[^\W\d])[-.](?=\w)", " ", name_to_words(storable(name)))
    return words.lower()


@lru_cache(maxsize=100_000)
def _in_digits(name: str, language: str) -> str:
    text = _spaced(name)
    if language in ("es", "fr"):
        text = " ".join(_MISSED.get(word, word) for word in text.split())
    return str(alpha2digit(text, language, threshold=0))
