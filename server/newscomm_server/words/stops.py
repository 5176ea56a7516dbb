"""Tell the stop that ends a sentence from the one that ends an abbreviation."""

import re

# Chinese and Japanese, whose stops need no space after them; then Arabic, Urdu, Hindi, Armenian and Amharic.
WIDE_STOPS = "\u3002\uff1f\uff01\uff61"
_STOPS = (*".?!\u2026", *WIDE_STOPS, *"\u061f\u06d4\u0964\u0965\u0589\u1362")
CLOSERS = "\"')]\u2019\u201c\u201d\u00ab\u00bb\u300d\u300f\uff09"
_OPENERS = "\"'([\u2018\u201c\u201e\u00ab\u00bb\u00bf\u00a1"


def _any_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


_TITLES = _any_of(
    "mr mrs ms dr prof sen sens rep reps gov gen lt col sgt capt cmdr adm maj cpl pvt rev hon pres supt det"
    " fr mt ft vs e.g i.e sra srta dra mme mlle hr bzw ca z.b d.h sog dott"
)
_ALSO_WORDS = _any_of("ms sen rep reps gen col rev hon det ft dra")  # Titles only with a capital.
_ABBREVIATIONS = _any_of(
    "st jr sr inc corp co ltd bros dept ave blvd approx etc usw mio mrd calif fla"
    " feb apr aug sep sept oct okt nov dec dez"
)
_BEFORE_NUMBERS = _any_of("no nos nr vol art fig ch pp jan mar jun jul")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.-?)+[^\W\d]")
# After an abbreviation, only such a word shows that another sentence has begun.
_FIRST_WORDS = _any_of(
    "The This That These Those There He She It They We But And However Meanwhile In It's That's"
)
# German writes an ordinal with a stop, and the noun after it with a capital.
_BEFORE_ORDINALS = _any_of("am im vom zum zur beim der die das den dem des seinen seinem ihren ihrem")
_AFTER_ORDINALS = _any_of(
    "Januar J\u00e4nner Februar M\u00e4rz April Mai Juni Juli August September Oktober November Dezember"
    " Jahrhundert Jahrhunderts Jahrestag Geburtstag Spieltag Minute Mal Platz"
)


def has_stop(text: str) -> bool:
    return text.rstrip(CLOSERS + " ").endswith(_STOPS)


def ends_sentence(before: str, word: str, after: str) -> bool:
    """Judge a word by its punctuation and its neighbours, which are empty where there are none."""
    if not has_stop(word):
        return False
    word, after = word.strip(), after.strip().lstrip(_OPENERS)
    bare = word.rstrip(CLOSERS + " ")
    if after and not after.strip(CLOSERS):  # French sets a space before a closing quotation mark.
        return False
    if after[:1].islower() and after.islower() and (bare != word or bare.endswith((".", "\u2026"))):
        return False
    if not word.endswith("."):
        return True
    stem, next_word = word[:-1].lstrip(_OPENERS), after.rstrip(",.:;!?")
    if stem.isdecimal():
        return len(stem) > 3 or not (
            next_word in _AFTER_ORDINALS or before.strip().lower() in _BEFORE_ORDINALS
        )
    if (lower := stem.lower()) in _TITLES and not (stem.islower() and lower in _ALSO_WORDS):
        return False
    if lower in _BEFORE_NUMBERS:
        return not after[:1].isdecimal()
    last = stem if _INITIALS.fullmatch(stem) else stem.rpartition("-")[2]  # As in anti-U.S.
    if lower in _ABBREVIATIONS or _INITIALS.fullmatch(last) or (len(stem) <= 2 and stem.isupper()):
        return not after or next_word in _FIRST_WORDS
    return True
