"""Play a list of keys on a clock that moves only in `wait:N`, as fast as the audio decodes."""

import re
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from newscomm_device.audio.renderer import BLOCK_S
from newscomm_device.daemon.main import TICK_S
from newscomm_device.player.messages import HOLDS, Hold, Key
from newscomm_device.simulator.bench import Bench
from newscomm_shared.errors import NewsCommError

LONGEST_WAIT_S = 48 * 3600
TICK_BLOCKS = round(TICK_S / BLOCK_S)


class Step(NamedTuple):
    word: str
    key: Key | None = None
    wait_s: float = 0.0
    speech: Path | None = None
    held: bool = False


def parse(script: str) -> list[Step]:
    return [_step(word) for word in script.split()]


def _step(word: str) -> Step:
    if word in list(Key):
        return Step(word, key=Key(word))
    if word.startswith("hold:"):
        if word.removeprefix("hold:") not in HOLDS:
            raise NewsCommError(f"--keys has {word!r}; the keys that can be held are {', '.join(HOLDS)}")
        return Step(word, key=Key(word.removeprefix("hold:")), held=True)
    if word.startswith("say:"):
        if not (path := Path(word.removeprefix("say:"))).is_file():
            raise NewsCommError(f"--keys has {word!r}, but there is no such file")
        return Step(word, speech=path)
    if not (wait := re.fullmatch(r"wait:(\d+\.?\d*|\.\d+)", word)):
        raise NewsCommError(
            f"--keys has {word!r}; use wait:SECONDS, hold:KEY, say:FILE or {', '.join(Key)}, between spaces"
        )
    if float(wait[1]) > LONGEST_WAIT_S:
        raise NewsCommError(f"--keys has {word!r}; wait at most {LONGEST_WAIT_S} seconds")
    return Step(word, wait_s=float(wait[1]))


class Clock:
    def __init__(self, bench: Bench) -> None:
        self._bench, self._blocks, self._now_s = bench, 0, 0.0

    def wait(self, seconds: float) -> None:
        bench, box = self._bench, self._bench.box
        self._now_s += seconds
        while self._blocks < round(self._now_s / BLOCK_S) and not box.stopping:
            bench.record(box.renderer.render())
            self._blocks += 1
            if self._blocks % TICK_BLOCKS == 0:
                bench.turn(self._blocks * BLOCK_S)
        if box.stopping:
            raise KeyboardInterrupt
        bench.turn(self._blocks * BLOCK_S)


def _say(bench: Bench, clock: Clock, path: Path) -> None:
    """Press talk if need be, let any question finish, and speak. The speech itself is instant."""
    from newscomm_device.voice.microphone import blocks_of

    blocks = list(blocks_of(path))
    if not bench.box.state.dialog:
        bench.press(Key.TALK)
    clock.wait(0)
    while not bench.box.listening:
        clock.wait(TICK_S)
    bench.ear.hear(lambda: nullcontext(blocks))
    bench.ear.wait()


def perform(bench: Bench, steps: list[Step], clock: Clock | None = None) -> Iterator[dict[str, Any]]:
    """Yield what the box shows after each step."""
    box, clock = bench.box, clock or Clock(bench)
    for word, key, wait_s, speech, held in steps:
        if key:
            bench.press(key)
            if held:
                box.send(Hold(key))
        if speech:
            _say(bench, clock, speech)
        clock.wait(wait_s)
        bench.panel.settle()
        entry = box.state.shown
        yield {
            "key": word,
            "source": entry.source if entry else None,
            "title": entry.title if entry else None,
            "position_s": round(box.state.shown_s, 3),
            "playing": box.state.mode == "playing",
            "lcd": list(bench.display.screen),
            "backlight": bench.display.lit,
            "speed": box.state.speed,
            "dialog": box.state.dialog and box.state.dialog.step,
            "visit": (visit := box.state.visit) and ("skim" if visit.skim else "more"),
            "saying": list(box.state.saying),
        }
