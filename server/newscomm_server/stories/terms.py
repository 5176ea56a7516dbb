"""The words of a story, in forms that survive rewording and a transcriber's spelling."""

import re
import unicodedata
from functools import lru_cache

from newscomm_server.words.matching import UNSPACED

_COMMON = """a about after against all also an and another any are as at be because been before being
between both but by can could did do does during for from had has have he her here him his how i if in
into is it its just may me might more most mr mrs ms my no not now of off on one only or other our out
over s said say says she should since so some than that the their them then there these they this those
to under until up us very was we were what when where which while who will with would you your"""
COMMON = frozenset(_COMMON.split())
_WORD = re.compile(
    rf"[{UNSPACED}]|\d+(?:\.\d+)?|(?:(?![{UNSPACED}])(?:[^\W\d_]|[\u0900-\u0963\u0966-\u0dff]))+"
)
_ALIKE = (("ph", "f"), ("ck|q|c(?![eihy])", "k"), ("z", "s"), ("[ey]", "i"), ("u", "o"), (r"(\D)\1+", r"\1"))


def words(text: str) -> list[str]:
    """Capitals are kept. Accents go, and so do the stops in the likes of U.N."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return _WORD.findall(re.sub(r"\b([A-Z])\.(?=[A-Z]\b)", r"\1", unicodedata.normalize("NFC", bare)))


@lru_cache(maxsize=50_000)
def sound(word: str) -> str:
    """Mendes and Mendez have one sound. Iran and Iraq, or Mario and Maria, do not."""
    word = word.lower()
    for spellings, one in _ALIKE:
        word = re.sub(spellings, one, word)
    return word


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Its first sounds, less an English ending. In most languages, the forms of a word share those."""
    return word if word[0].isdigit() else sound(re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word.lower()))[:5]


def is_english(*texts: str) -> bool:
    said = [words(text.lower()) for text in texts]
    # Some common words are Dutch or German too. These are not.
    marks = {"the", "and", "has", "have", "with", "that", "says", "said", "from", "were", "its", "to"}
    return len(marks & set().union(*said)) >= 2 and all(
        sum(word in COMMON for word in one) >= len(one) / 6 for one in said
    )
