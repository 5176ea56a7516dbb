"""Cut a name short where a speaker would."""

import re

BREAK = re.compile(r"\s[-\u2013\u2014|/]\s|[:;?!]\s|(?<=\d)\.\s|\s\(")
JOINING_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the and or but of to in on at by for from with into about as is are was that how why
        your our my its their der die das und von mit el la los las de del y le les et du des""",
    )
)
TAIL = "\t"  # What follows this in a name tells it from another, so it is never cut.
_BREAKS = (  # The best first.
    BREAK,
    re.compile(r",\s|(?<=\w{4})\.\s|\s(?:with|feat\.?|ft\.?|featuring)\s", re.IGNORECASE),
    re.compile(r"\s(?:and|or|but|&|in|on|at|by|for|from|about|that|vs\.?)\s", re.IGNORECASE),
)


def shortened(name: str, letters: int) -> str:
    """Return as much of a name as fits in so many letters, and at least its first word."""
    head, mark, tail = name.partition(TAIL)
    if len(name) <= letters:
        return name
    room = letters - len(mark + tail)
    for breaks, least in zip(_BREAKS, (3, room / 3, room / 2), strict=True):
        if ends := [found.start() for found in breaks.finditer(head) if least <= found.start() <= room]:
            return head[: ends[-1]] + mark + tail
    words = head[: max(room, 0) + 1].split(" ")[:-1]
    while words and (words[-1].casefold() in JOINING_WORDS or not any(map(str.isalnum, words[-1]))):
        words.pop()
    return (" ".join(words) or _first_word(head)).rstrip(",:;") + mark + tail


def _first_word(head: str) -> str:
    words = head.split(" ")
    word = next((word for word in words if word.casefold() not in JOINING_WORDS), words[0])
    return word[:40]
