"""What a box can say. The server renders the words, and the TOC lists the files by these names."""

SPEEDS = (0.8, 1.0, 1.25, 1.5, 1.75, 2.0, 2.5)


def speed_prompt(speed: float) -> str:
    return f"speed-{speed:g}"


# What is left is told as the nearest of these minutes.
LEFT = (
    *range(6),
    7,
    10,
    15,
    20,
    25,
    30,
    40,
    50,
    60,
    90,
    120,
    150,
    *(60 * hours for hours in (3, 4, 5, 6, 8, 10, 12, 15, 20, 30)),
)


def left_prompt(left_s: float) -> str:
    minutes = min(LEFT, key=lambda minutes: abs(minutes * 60 - left_s))
    return "left-more" if left_s > 1.15 * 60 * LEFT[-1] else f"left-{minutes}"


def _left_in_words(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    special = {
        0: "Less than a minute",
        1: "About a minute",
        60: "About an hour",
        90: "About an hour and a half",
    }
    usual = f"About {hours}{' and a half' * bool(rest)} hours" if hours else f"About {minutes} minutes"
    return f"{special.get(minutes, usual)} left."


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
    "play_book": "Play your book",
    "next": "Next programme",
    "previous": "Previous programme",
    "next_episode": "Next episode",
    "previous_episode": "Previous episode",
    "next_chapter": "Next chapter",
    "previous_chapter": "Previous chapter",
    "next_story": "Next story",
    "previous_story": "Previous story",
    "faster": "Play faster",
    "slower": "Play slower",
    "normal_speed": "Normal speed",
    "louder": "Louder",
    "undo": "Undo",
    "mark": "Bookmark this",
    "follow": "Follow this story",
    "keep": "Keep this one",
    "delete": "Delete this one",
    "take_note": "Take a note",
}
PROMPTS = {
    "nothing-new": "Nothing new.",
    "nothing-else": "Nothing else.",
    "hold-for-parts": "No other programme. Hold the key for another part.",
    "kept": "Kept.",
    "dropped": "Dropped.",
    "book-dropped": "All its chapters dropped.",
    "restored": "Not dropped.",
    "marked": "Marked.",
    "bulletin": "News is waiting.",
    "last-part": "That is the last.",
    "first-part": "That is the first.",
    "end-of-book": "End of the book. Back to your place.",
    "end-of-skim": "That is all.",
    "no-more": "Nothing more on this.",
    "following": "Following this story.",
    "followed": "A story you follow.",
    "unfollowed": "No longer following.",
    "cannot-follow": "That cannot be followed.",
    "undone": "Undone.",
    "nothing-to-undo": "Nothing to undo.",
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
    "empty-list": "That list is empty.",
    "end-of-notes": "No more notes.",
    "deleting": "Deleting.",
    "deleted": "Deleted.",
    "example": "Here is an example. You press talk, and after the tone you say: play a programme. "
    "I ask: which programme? You say its name, and it plays. You can also say: play the news. "
    "Go back two minutes. Next story. Play faster. What is this. Keep this one. Or: take a note.",
    **{f"left-{minutes}": _left_in_words(minutes) for minutes in LEFT},
    "left-more": f"More than {LEFT[-1] // 60} hours left.",
    **{f"sure-{intent}": f"{question}? Yes or no." for intent, question in _DOUBTS.items()},
    **{speed_prompt(speed): "Normal speed." if speed == 1 else f"Speed {speed:g}." for speed in SPEEDS},
}
