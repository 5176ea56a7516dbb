"""What the two rows say."""

import unicodedata
from functools import lru_cache
from math import ceil

from newscomm_device.display.glyphs import BAR, PAUSED, PLAYING, SYNCED, SYNCING
from newscomm_device.player.state import State
from newscomm_shared.times import clock

COLUMNS = 16
Screen = tuple[str, str]

BAR_CELLS = 7
SYNC_SYMBOLS = {"syncing": SYNCING, "done": SYNCED, "failed": "!"}
SHORTEST_SOURCE = 6
SCROLL_STEP_S = 0.4  # The liquid crystal smears at any faster.
SCROLL_REST_STEPS = 5

# The two common character ROMs agree only on ASCII, less the backslash and the tilde.
_ON_BOTH_ROMS = str.maketrans("\\~", "/-")


def compose(state: State, notice: str = "", sync_state: str = "never", paused_s: float = 0.0) -> Screen:
    """Show the source and title over the progress. A notice fills the lower row."""
    sync_symbol = SYNC_SYMBOLS.get(sync_state, "")
    if state.current is None or state.mode == "waiting":
        why = "Some are damaged" if state.damaged else "All heard" if state.entries else "Sync to load"
        return _row("Nothing new", sync_symbol), _row(plain(notice) or why)
    choice_symbol = "x" if state.listening.verdict == "dropped" else "*" if state.listening.kept else ""
    width = COLUMNS - 2 * len(choice_symbol)
    top = _row(_name(plain(state.current.source), plain(state.current.title), width, paused_s), choice_symbol)
    if notice:
        return top, _row(plain(notice))
    mode_symbol = PLAYING if state.mode == "playing" else PAUSED
    bar = progress_bar(state.position_s / state.duration_s if state.duration_s else 0.0)
    left = _time_left((state.duration_s - state.position_s) / state.speed)
    return top, f"{mode_symbol}{bar}{left:>6}{sync_symbol:>2}"


def progress_bar(share: float, cells: int = BAR_CELLS) -> str:
    columns = round(share * cells * 5)
    return "".join(BAR[min(max(columns - 5 * cell, 0), 5)] for cell in range(cells))


@lru_cache(maxsize=8)
def plain(text: str) -> str:
    """Return one line that any display can show."""
    if not text.isascii():
        from anyascii import anyascii

        # It would spell out an emoji's name.
        text = anyascii("".join(letter for letter in text if unicodedata.category(letter) != "So"))
    return "".join(filter(str.isprintable, " ".join(text.split()))).translate(_ON_BOTH_ROMS)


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
