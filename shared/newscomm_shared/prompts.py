"""What a box can say. The server renders the words, and the TOC lists the files by these names."""

SPEEDS = (0.8, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5)


def speed_prompt(speed: float) -> str:
    return f"speed-{speed:g}"


def list_prompt(name: str) -> str:
    """The spoken name of a list of notes."""
    return f"list {name}"


_DOUBTS = {
    "play_source": "Play that programme",
    "play_episode": "Play that episode",
    "back": "Go back",
    "forward": "Go forward",
    "go_to": "Go to that time",
    "find": "Find that word",
    "play_news": "Play the news",
    "next_story": "Next story",
    "previous_story": "Previous story",
    "faster": "Play faster",
    "slower": "Play slower",
    "keep": "Keep this one",
    "delete": "Delete this one",
    "take_note": "Take a note",
}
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
    # The spoken dialog. A question shows how its answer may be worded.
    "which-source": "Which programme?",
    "which-episode": "Which episode? Say its digits.",
    "how-far": "How far? Say, for example, two minutes.",
    "to-where": "To where? Say, for example, twenty minutes.",
    "find-what": "Say find, and then one of your interests.",
    "try-a-command": "Say a command, or say, help me.",
    "sorry": "Sorry?",
    "giving-up": "Sorry, I cannot make that out. Please use the buttons.",
    "cancelled": "Cancelled.",
    "deaf": "The microphone is not working.",
    "not-here": "That is not on the box.",
    "too-far": "The recording is not that long.",
    "dictate": "Go ahead.",
    "noted": "Noted.",
    "no-notes": "There are no notes on the box.",
    "example": "Here is an example. You press talk, and after the tone you say: play a programme. "
    "I ask: which programme? You say its name, and it plays. You can also say: play the news. "
    "Go back two minutes. Next story. Play faster. What is this. Keep this one. Or: take a note.",
    **{f"sure-{intent}": f"{question}? Yes or no." for intent, question in _DOUBTS.items()},
    **{speed_prompt(speed): "Normal speed." if speed == 1 else f"Speed {speed:g}." for speed in SPEEDS},
}
