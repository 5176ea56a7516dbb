"""Write the weights that ship, from every programme."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.places import DATA
from newscomm_server.analysis import story_sounds
from newscomm_server.analysis.learned import Net
from newscomm_server.stories import cuts
from training import fitting, programmes


def save(path: Path, nets: dict[str, Net]) -> None:
    layers = {f"{name}.{n}": layer for name, net in nets.items() for n, layer in enumerate(net.layers)}
    np.savez_compressed(path, **layers)
    print(f"Wrote {path}")


real, practice = list(programmes.real()), list(programmes.practice())
if not real:
    sys.exit(f"There are no transcripts in {DATA}; docs/stories.md says which are needed.")
save(story_sounds.WEIGHTS, fitting.fit_sound(practice))
save(cuts.WEIGHTS, fitting.fit_words(real + practice))
