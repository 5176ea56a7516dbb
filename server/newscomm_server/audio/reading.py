"""Text as a voice can read it. eSpeak names each letter of a script that is not its own: "Chinese letter"."""

import re
import unicodedata
from itertools import groupby

from anyascii import anyascii

_MOST_ROMANISED = 40  # Letters of one text, which take about three seconds.
_OWN_SCRIPTS = {
    **dict.fromkeys(("bg", "kk", "ru", "sr", "uk"), ("CYRILLIC",)),
    **dict.fromkeys(("ar", "fa", "ur"), ("ARABIC",)),
    **dict.fromkeys(("hi", "ne"), ("DEVANAGARI",)),
    "el": ("GREEK",),
    "he": ("HEBREW",),
    "ja": ("CJK", "HIRAGANA", "KATAKANA"),
    "ka": ("GEORGIAN",),
    "ko": ("HANGUL",),
    "ml": ("MALAYALAM",),
    "te": ("TELUGU",),
    "zh": ("CJK",),
}
_WITHOUT_VOWELS = ("ARABIC", "HEBREW")
_PICTURES = re.compile("[\u2300-\u2bff\U0001f000-\U0001faff\U000e0020-\U000e007f\ufe0f\u20e3\u200d]+")


def readable(text: str, voice: str) -> str:
    """Put other scripts into Latin letters, and drop emoji unless there is nothing else to say."""
    if text.isascii():
        return text
    if not any(map(str.isalnum, text)):
        return next((char for char in text if unicodedata.category(char) == "So"), text)
    own = ("LATIN", "COMBINING", *_OWN_SCRIPTS.get(voice.partition("_")[0], ()))

    def is_foreign(char: str) -> bool:
        return unicodedata.category(char)[0] in "LM" and not unicodedata.name(char, "").startswith(own)

    said, room = "", _MOST_ROMANISED
    for foreign, run in groupby(unicodedata.normalize("NFKC", _PICTURES.sub(" ", text)), is_foreign):
        if foreign:
            for word in _romanised("".join(run)).split():
                said += f" {word[:_MOST_ROMANISED]} " if room > 0 else ""
                room -= len(word)
        else:  # Other scripts have their own figures and stops too.
            said += "".join(anyascii(char) if char.isdigit() or char in "。、،؟" else char for char in run)
    return re.sub(r" ?([.,])(?: ?[.,])*(?= |$)", r"\1", " ".join(said.split())).lstrip("., ")


def _romanised(run: str) -> str:
    if unicodedata.name(run[0], "").startswith(_WITHOUT_VOWELS):  # Bare consonants would be spelt out.
        letters = filter(None, (re.sub(r"[^a-z]", "", anyascii(char).lower()) for char in run))
        return re.sub(r"(?<=[^aeiou])-(?=[^aeiou])", "a", "-".join(letters)).replace("-", "")
    # Each Chinese or Korean syllable comes with a capital.
    spelt = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", anyascii(run))
    return re.sub(r"[^a-z ]", "", spelt.lower())
