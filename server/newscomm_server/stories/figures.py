"""Writes the numbers of an English text in figures, so that two ways to say one compare equal."""

import re
from decimal import Decimal

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {
    **{name: n for n, name in enumerate(f"{_UNITS} sixteen seventeen eighteen nineteen".split())},
    **{name: 10 * n for n, name in enumerate(_TENS.split(), 2)},
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES["trillion"] = 10**12
_SIGNS = {"$": "dollars", "\u00a3": "pounds", "\u20ac": "euros"}

_DIGIT, _SCALE = f"(?:{'|'.join(_UNITS.split()[:10])})", f"(?:{'|'.join(_SCALES)})"
_TO_99 = rf"(?:(?:{_TENS.replace(' ', '|')})[ -]{_DIGIT}|{'|'.join(_SMALL)})\b"
_PLAIN = rf"(?:\d{{1,15}}(?:\.\d+)?|{_TO_99}(?: point(?: {_DIGIT}\b)+)?)(?: and a half\b)?"
_SCALED = rf"(?:{_PLAIN}|half a|a)(?: {_SCALE}\b){{1,2}}"
# "Two hundred and three" goes on, and "two hundred and three hundred" does not.
_REST = rf" (?=[a-z])(?!a )(?:{_SCALED}|{_TO_99})| and {_TO_99}(?! hundred)(?: {_SCALE}\b)?"
_NUMBER = re.compile(rf"\b(?:{_SCALED}(?:{_REST}){{0,3}}|{_PLAIN})", re.IGNORECASE | re.ASCII)


def in_figures(text: str) -> str:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    text = _NUMBER.sub(lambda said: f"{_value(said[0].lower()).normalize():f}", text)
    text = re.sub(r"([$\u00a3\u20ac])(\d+(?:\.\d+)?)", lambda sum_: f"{sum_[2]} {_SIGNS[sum_[1]]}", text)
    return re.sub(r" ?%| per cent\b", " percent", text)


def _value(said: str) -> Decimal:
    total, group, place = Decimal(0), Decimal(0), Decimal(1)
    for word in re.split("[ -]", said):
        if word in _SCALES:
            group, place = (group or 1) * Decimal(_SCALES[word]), Decimal(1)
            if _SCALES[word] > 100:
                total, group = total + group, Decimal(0)
        elif word == "half":
            group += Decimal("0.5")
        elif word == "point":
            place /= 10
        elif word not in ("a", "and"):
            group += Decimal(_SMALL.get(word, word)) * place
            place /= 10 if place < 1 else 1
    return total + group
