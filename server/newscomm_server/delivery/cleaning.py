"""Take out of a title what a listener has no use for: codes, dates, litter and what its siblings also say."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise, takewhile

from newscomm_server.dates import MONTH, WEEKDAY, without_dates
from newscomm_server.delivery.shortening import BREAK, JOINING_WORDS
from newscomm_server.titles import episode_number

_MONTH = rf"{MONTH}\b\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?\b"
_DATES_AND_LITTER = re.compile(
    rf"""\.(?:mp[234]|m4[ab]|wav|flac|ogg|opus|aac|wma)$
    | {WEEKDAY}?\b
      (?: \d\d?([-./])\d\d?\1(?:\d\d){{1,2}}\b
        | {_DAY}\ (?:of\ )?{_MONTH}(?:,?\ \d{{4}}\b)? | {_MONTH}\ {_DAY}(?:,?\ \d{{4}}\b)? )
    | \b(?:at\ )?\d\d?[.:]\d\d[.:]\d\d(?:\.\d+)?\b | \b\d\d:\d\d\b
    | \b\d\d?(?:[.:]\d\d)?\ ?[ap]m\b(?:\ (?-i:[A-Z]{{1,3}}T|UTC)\b)?
    | \b\d+(?:\.\d)?\ ?(?:kbps|kbit/?s?|kb|khz)\b | \b(?:32|48|64|96|128|160|192|256|320)k\b
    | \b(?:mp3|m4[ab]|aac|flac|[vc]br|x26[45]|(?:480|720|1080)p|web-?(?:dl|rip)|unabridged)\b
    | \b[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}\b | \b(?=[a-f]*\d)[0-9a-f]{{8,}}\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CODES = re.compile(
    r"""\bs\d+[ .:-]?ep?\ ?\d+\b | \b\dx\d\d\b | \bseason\ \d+(?=,?\ ep)
    | (?:\b(?:episode|ep|folge|(?:audio\ ?)?track|dis[ck]|cd)[ .-]*\#?|\#)\d+\b
    | \b\w*\d{5}\w*\b | \b(?:[a-z]+\d+){2,}[a-z]*\b(?<=\w{6})
    | \b[a-z]+-?0\d{2,}\b | \b[a-z]+\d{4}\b | ^[a-z]{1,5}\d{3}\b
    | (?<![\d,.:])\b(?:\d{1,3}-)?0\d+\b""",
    re.IGNORECASE | re.VERBOSE,
)
_COUNT = re.compile(
    r"^\d{1,3}(?:[-./]\d{1,3}| of \d{1,3})?(?:$|[.):]\s|\s[-\u2013\u2014|]\s)|\s[-|]\s\d{1,3}$|^\d{4}(?= - )"
)
_DIVISION = re.compile(r"(?i:\b(ch(?:ap(?:ter)?)?|p(?:ar)?t)[ .-]*)(\d{1,4}|(?<= )[IVXLC]{1,8})\b")
_BRACKETS = re.compile(r"\[[^\]]*\]|\{[^}]*\}|\((?!(?:Part|Chapter) \d+\))[^)]*\)")
_RECORDERS_WORD = re.compile(r"(?i)(?:new )?(?:rec|record(?:ing)?|voice|audio|track|file|untitled)(?: \d+)?")
_EDGES = " -\u2013\u2014:;|,./~·•"
_NUMERALS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}


@lru_cache(maxsize=20_000)
def cleaned(title: str, source: str = "") -> str:
    """Return a title without codes, dates, litter or its source's name. Nothing may be left."""
    text = _DIVISION.sub(_division, _undated(title))
    text = _BRACKETS.sub(" ", text).strip() or text.strip("[]{}() ")
    text = _tidy(_CODES.sub(" ", _without_name(_tidy(text), source)))
    text = _tidy(_without_name(_tidy(_COUNT.sub(" ", text)), source))
    return "" if _RECORDERS_WORD.fullmatch(text) else text


@lru_cache(maxsize=4096)
def cleaned_name(source: str) -> str:
    """A source's numbers are part of its name, as in Radio 4 or 1865."""
    return _tidy(_BRACKETS.sub(" ", _undated(source))) or source


@lru_cache(maxsize=20_000)
def number_in(title: str) -> int | None:
    """Return the number of a part whose title has little else."""
    text = _undated(title)
    bare = re.findall(r"(?<!\d)0*(\d{1,3})(?!\d)", text)
    return episode_number(text) if len(bare) != 1 else int(bare[0])


@lru_cache(maxsize=4096)
def shared_opening(titles: tuple[str, ...], source: str) -> list[str]:
    """Return the words with which all these titles begin, if that is more than chance."""
    each = [cleaned(title, source).split() for title in set(titles)]
    shared = common_words(each)
    if len(each) < 2 or not shared:
        return []
    if all(words == shared for words in each):
        return shared
    breaks = [count for count in range(len(shared) + 1) if BREAK.search(f" {shared[count - 1]} ") and count]
    if breaks:
        return shared[: breaks[-1]]
    if any(words[len(shared)][0].isdigit() for words in each if words != shared) or _is_label(shared[-1]):
        return shared[:-1] if len(shared) > 1 and _is_label(shared[-1]) else []
    return shared if len(shared) > 1 and len(each) > 2 else []


def common_words(each: Iterable[list[str]]) -> list[str]:
    columns = zip(*each, strict=False)
    return [one[0] for one in takewhile(lambda one: len({word.casefold() for word in one}) == 1, columns)]


def without_opening(title: str, opening: list[str]) -> str:
    words = title.split()
    if opening and common_words([opening, words]) == opening:
        return _tidy(_COUNT.sub(" ", " ".join(words[len(opening) :])))
    return title


def _is_label(word: str) -> bool:
    return word.casefold() in ("chapter", "part", "episode", "book", "lesson", "day")


def _undated(title: str) -> str:
    text = _DATES_AND_LITTER.sub(" ", without_dates(title.replace("_", " ")))
    if " " not in title:  # Dots or hyphens may stand for the spaces.
        for mark in (mark for mark in ".-" if len(re.findall(rf"\w[{mark}]\w", title)) > 1):
            text = text.replace(mark, " ")
    return " ".join(text.split())


def _division(found: re.Match[str]) -> str:
    if found[2].isdigit():
        number = int(found[2])
    else:  # eSpeak would say "Roman fourteen".
        values = [_NUMERALS[letter] for letter in found[2]]
        number = sum(-one if one < following else one for one, following in pairwise([*values, 0]))
    return f"{'Chapter' if found[1][0] in 'cC' else 'Part'} {number}"


def _without_name(text: str, source: str) -> str:
    """The name must stand apart: "Emma in love" keeps it."""
    joined = "|".join(sorted(JOINING_WORDS - {"the", "a", "an"}))
    for name in (whole := cleaned_name(source), BREAK.split(whole)[0]):
        words = re.findall(r"\w+", re.sub(r"(?i)^the | podcast$", "", name))
        if words and words[0].casefold() in text.casefold():
            spelt = rf"(?:the\W*)?{r'\W*'.join(words)}(?:\W*podcast)?"
            opening = rf"^{spelt}(?![^\W\d]|['\u2019]| (?:{joined})\b)[!?]?(?:\d+\b)?"
            text = re.sub(rf"{opening}|(?:\s[-\u2013\u2014|]|:)\s{spelt}$", "", text, flags=re.IGNORECASE)
    return text


def _tidy(text: str) -> str:
    """Close the gaps that were left."""
    text = re.sub(r"\s([-\u2013\u2014|:,])(?:\s+[-\u2013\u2014|:,])+(?=\s)", r" \1", " ".join(text.split()))
    return re.sub(r" ([:,])", r"\1", text).strip(_EDGES)
