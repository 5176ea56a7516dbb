"""Retellings as the server would have them: read by two voices of Piper, and transcribed by Whisper base."""

import json
from collections.abc import Sequence
from hashlib import sha256
from itertools import pairwise
from math import inf

import numpy as np
import soundfile

from benchmarks.event_cases import Retelling
from benchmarks.places import BUILD
from newscomm_server.audio.synthesis import speak
from newscomm_server.stories.hearing import hear
from newscomm_shared.toc import AUDIO_RATE

HER, HIM = "en_US-ljspeech-medium", "en_US-john-medium"
_GAP_S = 2.5  # No sentence runs over such a pause.


def retellings(cases: Sequence[Retelling]) -> tuple[list[Retelling], list[Retelling]]:
    """Return the reworded ones, and those of one script. The two sides of each are in different voices.

    The cases come in twos, as in their file. A changed one against its twin is one script with one change.
    """
    scripts, same, changed = list(dict.fromkeys(one.heard for one in cases)), cases[::2], cases[1::2]
    hers = _transcripts(HER, [*scripts, *(one.text for one in changed)])
    his = _transcripts(HIM, [*scripts, *(one.text for one in same)])
    reworded = [Retelling(hers[one.heard], his[one.text], "") for one in same]
    reworded += [Retelling(his[one.heard], hers[one.text], one.change) for one in changed]
    reread = read_twice(scripts, hers, his)
    reread += [Retelling(his[a.text], hers[b.text], b.change) for a, b in zip(same, changed, strict=True)]
    return reworded, reread


def real_scripts(scripts: Sequence[str]) -> list[Retelling]:
    return read_twice(scripts, _transcripts(HER, scripts), _transcripts(HIM, scripts))


def read_twice(scripts: Sequence[str], hers: dict[str, str], his: dict[str, str]) -> list[Retelling]:
    """Either reading may come first."""
    return [Retelling(a[one], b[one], "") for one in scripts for a, b in ((hers, his), (his, hers))]


def _transcripts(voice: str, scripts: Sequence[str]) -> dict[str, str]:
    kept = BUILD / "retold" / f"{sha256(json.dumps([voice, scripts]).encode()).hexdigest()[:16]}.json"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        gap = np.zeros(round(_GAP_S * AUDIO_RATE / 2))
        takes = [np.concatenate([gap, one / 2, gap]) for one in speak(voice, scripts)]
        sound, path = np.concatenate(takes), kept.with_suffix(".flac")
        soundfile.write(path, sound + np.random.default_rng(0).normal(0, 3e-4, len(sound)), AUDIO_RATE)
        said = hear(path, "news", threads=1).sentences
        spans_s = pairwise([0, *np.cumsum([len(one) / AUDIO_RATE for one in takes[:-1]]), inf])
        texts = [[one.text for one in said if a <= (one.start_s + one.end_s) / 2 < b] for a, b in spans_s]
        kept.write_text(json.dumps(["\n".join(one) for one in texts]))
    return dict(zip(scripts, json.loads(kept.read_text()), strict=True))
