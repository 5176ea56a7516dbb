"""What a box can say. The server renders the words, and the TOC lists the files by these names."""

SPEEDS = (0.8, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5)


def speed_prompt(speed: float) -> str:
    return f"speed-{speed:g}"


PROMPTS = {
    "nothing-new": "Nothing new.",
    "nothing-else": "Nothing else.",
    "kept": "Kept.",
    "dropped": "Dropped.",
    "restored": "Not dropped.",
    "marked": "Marked.",
    "bulletin": "A new bulletin is next.",
    "damaged": "Skipping a damaged recording.",
    "holding": "Some recordings are held back until they have been checked.",
    "card-full": "The memory card is full. Your place may be lost.",
    "card-fault": "The memory card cannot be written. Your place may be lost.",
    **{speed_prompt(speed): "Normal speed." if speed == 1 else f"Speed {speed:g}." for speed in SPEEDS},
}
