"""Lengths of time, as people write them."""


def clock(seconds: float) -> str:
    """Return a time as 4:05 or 1:04:05."""
    minutes, second = divmod(int(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


def parse_clock(text: str) -> float:
    """Return the seconds in 245, 4:05.5 or 1:04:05. Raises ValueError."""
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(text.split(":"))))


def ago(seconds: float) -> str:
    for unit, length_s in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if count := int(seconds // length_s) if seconds > 0 else 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
