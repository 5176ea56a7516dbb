"""The box in a terminal: a drawn display, and the keyboard for buttons."""

import curses
import logging
import subprocess
import textwrap
import threading
import time
from collections import deque
from contextlib import closing, suppress
from dataclasses import replace

from newscomm_device.audio.speaker import Speaker
from newscomm_device.display.screen import COLUMNS
from newscomm_device.home import Home
from newscomm_device.player.messages import Key
from newscomm_device.settings import Settings, VoiceSettings
from newscomm_device.simulator.bench import Bench

log = logging.getLogger(__name__)

KEYBOARD = {
    ord(" "): Key.PLAY,
    ord("r"): Key.RESTART,
    curses.KEY_LEFT: Key.FINE_BACK,
    curses.KEY_RIGHT: Key.FINE_FORWARD,
    curses.KEY_DOWN: Key.COARSE_BACK,
    curses.KEY_UP: Key.COARSE_FORWARD,
    ord("p"): Key.PREVIOUS,
    ord("n"): Key.NEXT,
    ord("P"): Key.PREVIOUS_PART,
    ord("N"): Key.NEXT_PART,
    ord("h"): Key.SKIM,
    ord("o"): Key.MORE,
    ord("k"): Key.KEEP,
    ord("d"): Key.DROP,
    ord("x"): Key.SPEED,
    ord("m"): Key.MARK,
    ord("t"): Key.TALK,
    ord("-"): Key.VOLUME_DOWN,
    ord("+"): Key.VOLUME_UP,
    ord("="): Key.VOLUME_UP,
}
LEGEND = """\
space  play or pause    r      restart
left   fine back        right  fine forward
down   coarse back      up     coarse forward
p      previous         n      next
P      previous part    N      next part
h      skim headlines   o      more on this
k      keep             d      drop
x      speed            m      mark
-      volume down      +      volume up
t      talk             s      sync
q      quit"""
REDRAW_MS = 50


class Messages(logging.Handler):
    """Holds the latest log lines, which would otherwise scribble over the drawing."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: deque[str] = deque(maxlen=4)

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(self.format(record))


def interact(bench: Bench, home: Home, settings: Settings, caption: str = "") -> None:
    root, messages = logging.getLogger(), Messages()
    usual, root.handlers = root.handlers, [messages]
    if caption:
        log.info("%s", caption)
    try:
        with closing(Speaker(bench.box.renderer, settings.audio, mime=True, tap=bench.record)):
            curses.wrapper(_loop, bench, home, settings.voice, messages)
    finally:
        root.handlers = usual


def _loop(window: curses.window, bench: Bench, home: Home, voice: VoiceSettings, messages: Messages) -> None:
    with suppress(curses.error):  # Some terminals can do neither.
        curses.use_default_colors()
        curses.curs_set(0)
    window.timeout(REDRAW_MS)
    while not bench.box.stopping and (code := window.getch()) != ord("q"):
        if code in KEYBOARD:
            bench.press(KEYBOARD[code])
        elif code == ord("s"):
            threading.Thread(target=_sync, args=[home], daemon=True).start()
        bench.turn(time.monotonic())
        bench.ear.turn(replace(voice, enabled=True))
        _draw(window, bench, list(messages.lines))


def _sync(home: Home) -> None:
    """Run it as its own process, as on a real box, and in a session where ssh cannot ask at our terminal."""
    done = subprocess.run(
        home.command("sync"),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        start_new_session=True,
    )
    log.info("%s", (done.stderr + done.stdout).strip())


def _draw(window: curses.window, bench: Bench, messages: list[str]) -> None:
    edge = "+" + "-" * (COLUMNS + 2) + "+"
    lines = ["NewsComm", edge, *(f"| {row} |" for row in bench.display.screen), edge, ""]
    lines += [*LEGEND.splitlines(), ""]
    for message in messages:
        lines += textwrap.wrap(message, max(window.getmaxyx()[1] - 3, 1))
    window.erase()
    with suppress(curses.error):  # A small window shows what fits.
        for row, line in enumerate(lines):
            dark = line.startswith("|") and not bench.display.lit
            shown = line.encode(window.encoding, "replace").decode(window.encoding)
            window.addstr(row, 2, shown, curses.A_DIM if dark else curses.A_NORMAL)
    window.refresh()
