"""Numbers and lengths of time as people say them."""

import re

ONES = "one two three four five six seven eight nine".split()  # noqa: SIM905
TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()  # noqa: SIM905
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_VALUES = {
    "zero": 0,
    "oh": 0,
    "a": 1,
    "an": 1,
    **dict(zip(ONES + TEENS, range(1, 20), strict=True)),
    **dict(zip(TENS, range(20, 100, 10), strict=True)),
}
_UNITS_S = {"second": 1, "minute": 60, "hour": 3600}


def wordings(number: int) -> list[str]:
    """Return the ways to say a number, as grammar: "one four two", "one forty two", "a hundred and..."."""
    found = [" ".join(ONES[int(digit) - 1] if int(digit) else "(zero | oh)" for digit in str(number))]
    if 10 <= number < 10_000:
        found.append(_in_full(number))
    if 100 < number < 10_000 and number % 100 >= 10:
        found.append(f"{_in_full(number // 100)} {_in_full(number % 100)}")
    return found


def _in_full(number: int) -> str:
    for size, name in ((1000, "thousand"), (100, "hundred")):
        count, rest = divmod(number, size)
        if count:
            head = "(a | one)" if count == 1 else _in_full(count)
            return f"{head} {name}" + (f" [and] {_in_full(rest)}" if rest else "")
    if number < 20:
        return (ONES + TEENS)[number - 1]
    return TENS[number // 10 - 2] + (f" {ONES[number % 10 - 1]}" if number % 10 else "")


def numerals(text: str) -> str:
    """Return any wording of a number in figures. Leading zeros stay."""
    for size, name in ((1000, "thousand"), (100, "hundred")):
        count, found, rest = text.partition(name)
        if found:
            return str(int(numerals(count)) * size + int(numerals(rest) or 0))
    figures, after_tens = "", False
    for word in filter(_VALUES.__contains__, text.split()):
        figures = figures[: -1 if after_tens and word in ONES else None] + str(_VALUES[word])
        after_tens = word in TENS
    return figures


def seconds(text: str) -> int:
    """A number with no unit is minutes."""
    if not (parts := re.findall(r"(.*?)(second|minute|hour)s?( and a half)?", text)):
        return int(numerals(text)) * 60
    total = 0.0
    for count, unit, and_a_half in parts:
        whole, extra, _ = count.partition("and a half")
        number = 0.5 if count.startswith("half") else 2 if "couple" in count else int(numerals(whole))
        total += (number + 0.5 * bool(extra or and_a_half)) * _UNITS_S[unit]
    return round(total)
