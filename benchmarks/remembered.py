"""Keep the turns that a slow, fixed baseline found, so that only the first run waits for them."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.places import BUILD
from newscomm_shared.files import sha256_of
from newscomm_shared.structure import Turn


def remembered(
    name: str, files: list[Path], run: Callable[[list[Path]], Iterable[tuple[list[Turn], float]]]
) -> list[list[Turn]]:
    folder = BUILD / "baselines" / name
    folder.mkdir(parents=True, exist_ok=True)
    kept = {path: folder / f"{sha256_of(path)}.json" for path in files}
    if new := [path for path in files if not kept[path].exists()]:
        for path, (turns, _) in zip(new, run(new), strict=True):
            kept[path].write_text(json.dumps(turns))
    return [[Turn(*turn) for turn in json.loads(kept[path].read_text())] for path in files]
