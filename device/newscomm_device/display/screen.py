"""What the two rows say."""

from math import ceil

from newscomm_device.display.glyphs import BAR, PAUSED, PLAYING, SYNCED, SYNCING
from newscomm_device.player.state import NEAR_S, State
from newscomm_shared.spelling import plain
from newscomm_shared.structure import chapter_index
from newscomm_shared.times import clock

COLUMNS = 16
Screen = tuple[str, str]

BAR_CELLS = 7
SYNC_SYMBOLS = {"syncing": SYNCING, "done": SYNCED, "failed": "!"}
SHORTEST_SOURCE = 6
SCROLL_STEP_S = 0.4  # The liquid crystal smears at any faster.
SCROLL_REST_STEPS = 5
LONGEST_HEADLINE = 60  # About ten words, which scroll by in a quarter of a minute.


def compose(state: State, notice: str = "", sync_state: str = "never", paused_s: float = 0.0) -> Screen:
    """Show the source and title over the progress. A notice fills the lower row."""
    sync_symbol = SYNC_SYMBOLS.get(sync_state, "")
    entry, position_s = state.shown, state.shown_s
    if entry is None or state.mode == "waiting":
        why = "Some are damaged" if state.damaged else "All heard" if state.entries else "Sync to load"
        return _row("Nothing new", sync_symbol), _row(plain(notice) or why)
    listening = state.history.of(entry.id)
    choice_symbol = "x" if listening.verdict == "dropped" else "*" if listening.kept else ""
    width = COLUMNS - 2 * len(choice_symbol)
    chapter = chapter_index(entry.chapters, position_s + NEAR_S)
    title = entry.chapters[chapter].title if chapter >= 0 else entry.title
    top = _row(_name(plain(entry.source), plain(title), width, paused_s), choice_symbol)
    if notice := notice or ("Skimming" if state.visit and state.visit.skim else ""):
        return top, _row(plain(notice))
    start_s, end_s = state.visit.span if state.visit else (0.0, entry.duration_s)
    mode_symbol = PLAYING if state.mode == "playing" else PAUSED
    bar = progress_bar((position_s - start_s) / (end_s - start_s) if end_s > start_s else 0.0)
    left = _time_left((end_s - position_s) / state.history.speed_of(entry))
    return top, f"{mode_symbol}{bar}{left:>6}{sync_symbol:>2}"


def compose_headline(headline: str, shown_s: float) -> Screen | None:
    """The first words stand over the next, which scroll by once. Return nothing when that is over."""
    if not (text := _first_words(plain(headline), LONGEST_HEADLINE)):
        return None
    top = _first_words(text, COLUMNS)
    rest = text[len(top) :].lstrip() + "..." * (text != plain(headline))
    hidden = max(len(rest) - COLUMNS, 0)
    step = int(shown_s / SCROLL_STEP_S) - SCROLL_REST_STEPS
    if step >= hidden + SCROLL_REST_STEPS:
        return None
    return _row(top), _row(rest[min(max(step, 0), hidden) :])


def _first_words(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width + 1].rpartition(" ")[0] or text[:width]


def progress_bar(share: float, cells: int = BAR_CELLS) -> str:
    columns = round(share * cells * 5)
    return "".join(BAR[min(max(columns - 5 * cell, 0), 5)] for cell in range(cells))


def _name(source: str, title: str, width: int, paused_s: float) -> str:
    """At rest the source gives way to the title. A pause scrolls through the whole of both."""
    if title.lower().startswith(source.lower()):
        whole = short = title
    else:
        whole = f"{source}: {title}"
        room = max(width - len(title) - 2, SHORTEST_SOURCE)
        if len(source) > room:  # Whole words read best, even at the price of a letter or two.
            words = source.removeprefix("The ")
            source = words[: room + 2].rpartition(" ")[0] or words[:room]
        short = f"{source}: {title}"
    hidden = len(whole) - width
    if hidden <= 0:
        return whole
    step = int(paused_s / SCROLL_STEP_S) % (hidden + 3 * SCROLL_REST_STEPS) - SCROLL_REST_STEPS
    return short if step < 0 else whole[min(max(step - SCROLL_REST_STEPS // 2, 0), hidden) :]


def _time_left(seconds: float) -> str:
    """Five characters at most, so that the bar never moves."""
    hours, minutes = divmod(ceil(seconds) // 60, 60)
    if not hours:
        return clock(ceil(seconds))
    return f"{hours}h{minutes:02}" if hours < 100 else "99h+"


def _row(left: str, right: str = "") -> str:
    right = right and f" {right}"
    return left.ljust(COLUMNS)[: COLUMNS - len(right)] + right
