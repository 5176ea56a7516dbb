"""What the two rows say."""

import unicodedata
from functools import lru_cache
from math import ceil

from newscomm_device.player.state import State
from newscomm_shared.cli import clock

COLUMNS = 16
Screen = tuple[str, str]

# The two common character ROMs agree only on ASCII, less the backslash and the tilde.
_LOOKALIKES = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019", "'"),
        **dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"'),
        **dict.fromkeys("\u2010\u2013\u2014\u00b7~", "-"),
        **dict(zip("\\øØłŁđĐ\u0131", "/oOlLdDi", strict=True)),
        "ß": "ss",
        "æ": "ae",
        "Æ": "AE",
        "œ": "oe",
        "Œ": "OE",
    }
)


def compose(state: State, notice: str = "") -> Screen:
    """Show the title over the source and the time left. A notice takes the lower row."""
    if state.current is None or state.mode == "waiting":
        why = "Some are damaged" if state.damaged else "All heard" if state.entries else "Sync to load"
        return _row("Nothing new"), _row(notice or why)
    mark = "x" if state.listening.verdict == "dropped" else "*" if state.listening.kept else ""
    top = _row(state.current.title, mark)
    if notice:
        return top, _row(notice)
    symbol = ">" if state.mode == "playing" else "="
    return top, _row(f"{symbol} {state.current.source}", clock(ceil(state.duration_s - state.position_s)))


def _row(left: str, right: str = "") -> str:
    right = right and f" {right}"
    return _plain(left).ljust(COLUMNS)[: COLUMNS - len(right)] + right


@lru_cache(maxsize=8)
def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", " ".join(text.split())).translate(_LOOKALIKES)
    visible = (letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cc", "Cf"))
    return "".join(visible).encode("ascii", "replace").decode()
