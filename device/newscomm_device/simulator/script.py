"""Play a list of keys on a clock that moves only in `wait:N`, as fast as the audio decodes."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from newscomm_device.audio.renderer import BLOCK_S
from newscomm_device.daemon import TICK_S
from newscomm_device.player.messages import Key
from newscomm_device.simulator.bench import Bench
from newscomm_shared.errors import NewsCommError

LONGEST_WAIT_S = 48 * 3600
TICK_BLOCKS = round(TICK_S / BLOCK_S)


class Step(NamedTuple):
    word: str
    key: Key | None = None
    wait_s: float = 0.0


def parse(script: str) -> list[Step]:
    return [_step(word) for word in script.split()]


def _step(word: str) -> Step:
    if word in list(Key):
        return Step(word, key=Key(word))
    if not (wait := re.fullmatch(r"wait:(\d+\.?\d*|\.\d+)", word)):
        raise NewsCommError(f"--keys has {word!r}; use wait:SECONDS or {', '.join(Key)}, between spaces")
    if float(wait[1]) > LONGEST_WAIT_S:
        raise NewsCommError(f"--keys has {word!r}; wait at most {LONGEST_WAIT_S} seconds")
    return Step(word, wait_s=float(wait[1]))


def perform(bench: Bench, steps: list[Step]) -> Iterator[dict[str, Any]]:
    """Yield what the box shows after each step."""
    box, blocks, now_s = bench.box, 0, 0.0
    for word, key, wait_s in steps:
        if key:
            bench.press(key)
        now_s += wait_s
        while blocks < round(now_s / BLOCK_S) and not box.stopping:
            bench.record(box.renderer.render())
            blocks += 1
            if blocks % TICK_BLOCKS == 0:
                bench.turn(blocks * BLOCK_S)
        if box.stopping:
            raise KeyboardInterrupt
        bench.turn(blocks * BLOCK_S)
        bench.panel.settle()
        entry = box.state.current
        yield {
            "key": word,
            "source": entry.source if entry else None,
            "title": entry.title if entry else None,
            "position_s": round(box.state.position_s, 3),
            "playing": box.state.mode == "playing",
            "lcd": list(bench.display.screen),
            "backlight": bench.display.lit,
            "speed": box.state.speed,
        }
