"""Stressed passages, on speech whose pitch was raised and on real features. Exits 1 if a target is missed.

    python -m benchmarks.stress [raised] [tuning] [features] [scale]

Settings are tuned on `tuning` and the features. `raised` uses the reserved voices, and is only reported on.
"""

import sys
import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from benchmarks.cases import pitch_hz, pool_of
from benchmarks.places import DATA
from benchmarks.raised import found, places_in, raised
from benchmarks.studio import RATE, SPEECH_RMS, tracks, voice
from benchmarks.targets import Targets, heading, row
from newscomm_server.analysis.pitch import pitch_of
from newscomm_server.analysis.prepare import analyze
from newscomm_server.analysis.stress import stressed_passages
from newscomm_server.stories.hearing import hear
from newscomm_server.stories.skimming import long_stories, with_stressed
from newscomm_server.words.stops import has_stop
from newscomm_server.words.transcript import Sentence
from newscomm_shared.structure import Span, Structure

FEATURES = sorted(DATA.glob("broadcasts/feature-*"))
LENGTH_S, PLACES, SEMITONES = 360, 3, (0, 3, 6)


def _talk(cast: tuple[str, ...]) -> np.ndarray:
    """The voices take turns of about 40 s, changing at long pauses. One that runs out starts again."""
    turns = []
    for name in cast:
        samples = np.resize(voice(name), LENGTH_S * RATE)
        if len(cast) == 1:
            return samples
        quiet = np.convolve(samples[::16] ** 2, np.ones(600), "same")
        cuts = [16 * (at + quiet[at : at + 15_000].argmin()) for at in range(32_000, 340_000, 40_000)]
        turns.append(np.split(samples, cuts))
    return np.concatenate([turn for pair in zip(*turns, strict=True) for turn in pair])[: LENGTH_S * RATE]


def talks(pool: str) -> Iterator[tuple[str, np.ndarray]]:
    names = sorted(pool_of(pool)[:8], key=pitch_hz)
    pairs = list(zip(names[:4], names[4:], strict=True))
    for name in names:
        yield "One low voice" if name in names[:4] else "One high voice", _talk((name,))
    for pair in pairs:
        yield "A low and a high voice", _talk(pair)
    for pair, track in zip(pairs, tracks(), strict=True):
        bed = np.resize(track, LENGTH_S * RATE) * SPEECH_RMS / track.std() / 5.6
        yield "The same, over music 15 dB down", np.stack([_talk(pair), bed])


def takes(pool: str, steps: tuple[int, ...] = SEMITONES) -> Iterator[tuple]:
    """Yield the case, the rise, its places, and the sound's structure and pitch."""
    with TemporaryDirectory() as scratch:
        for number, (case, sounds) in enumerate(talks(pool)):
            speech, *bed = np.atleast_2d(sounds)
            places = places_in(speech, PLACES, np.random.default_rng(number))
            for rise in steps:
                soundfile.write(
                    path := Path(scratch, "talk.wav"), raised(speech, places, rise) + sum(bed), RATE
                )
                yield case, rise, places, analyze(path, threads=1), pitch_of(path)


def raised_pitch(targets: Targets, pool: str = "reserved") -> None:
    hits: dict[str, dict[int, list[int]]] = {}
    for case, rise, places, structure, pitch in takes(pool):
        count = found(places, stressed_passages(structure, pitch, long_stories(structure, "podcast")))
        for name in (case, "All"):
            hits.setdefault(name, {}).setdefault(rise, []).append(count)
    hits["All"] = hits.pop("All")
    heading("Places played", *(f"{rise} semitones up" if rise else "Not raised" for rise in SEMITONES))
    for case, rises in hits.items():
        row(case, *(f"{sum(counts)} of {PLACES * len(counts)}" for counts in rises.values()))
    share = np.mean(hits["All"][6]) / PLACES
    targets.check(share >= 0.75, f"{share:.0%} of places raised by 6 semitones are played, at least 75%")


def whole_sentences(passages: tuple[Span, ...], said: list[Sentence]) -> int:
    """Count those that begin after one of Whisper's full stops and end at another."""

    def is_between(time_s: float) -> bool:
        before = [one for one in said if (one.start_s + one.end_s) / 2 < time_s]
        after = said[len(before) :]
        is_inside = (before and before[-1].end_s > time_s + 0.7) or (
            after and after[0].start_s < time_s - 0.7
        )
        return not is_inside and (not before or has_stop(before[-1].text))

    return sum(is_between(start_s) and is_between(end_s) for start_s, end_s in passages)


def longest_gap_s(structure: Structure) -> float:
    played = sorted([*structure.stressed, *((one.start_s, one.opening_end_s) for one in structure.stories)])
    return np.diff([0, *np.ravel(played), structure.duration_s])[::2].max()


def features(targets: Targets) -> None:
    heading("Feature", "Known", "Passages", "Whole sentences", "Seconds each", "Share", "Longest gap, s")
    hearing_s = stress_s = audio_s = 0.0
    for path in FEATURES:
        started_s = time.process_time()
        by_words, said, _ = hear(path, "podcast", threads=1)
        hearing_s, audio_s = hearing_s + time.process_time() - started_s, audio_s + by_words.duration_s
        for known, before, sentences in (("Sound", analyze(path, threads=1), []), ("Words", by_words, said)):
            started_s = time.process_time()
            structure = with_stressed(before, path, "podcast", sentences)
            stress_s += time.process_time() - started_s
            lengths_s, whole = np.diff(structure.stressed).ravel(), whole_sentences(structure.stressed, said)
            share, gap_s = lengths_s.sum() / structure.duration_s, longest_gap_s(structure)
            each = f"{min(lengths_s, default=0):.0f} to {max(lengths_s, default=0):.0f}"
            row(path.stem, known, len(lengths_s), whole, each, f"{share:.1%}", f"{gap_s:.0f}")
            targets.check(gap_s <= 240, f"{path.stem}, {known.lower()}: a gap of {gap_s:.0f} s, at most 240")
    speed = audio_s / (hearing_s + stress_s)
    print(f"\nStressed passages alone: {2 * audio_s / stress_s:.0f} times real time")
    targets.check(speed >= 15, f"stories, and stress found twice: {speed:.1f} times real time, at least 15")


def scale(targets: Targets) -> None:
    """The choice, on a feature's structure and pitch repeated. The tracker holds one block at a time."""
    one, pitch = analyze(FEATURES[0], threads=1), pitch_of(FEATURES[0])
    heading("Hours", "Passages", "CPU seconds", "Peak MB")
    for hours in (1, 10):
        shifts_s = np.arange(round(hours * 3600 / one.duration_s)) * one.duration_s
        long = replace(
            one,
            duration_s=len(shifts_s) * one.duration_s,
            points=tuple(p._replace(time_s=p.time_s + s) for s in shifts_s for p in one.points),
            pauses=tuple(Span(a + s, b + s) for s in shifts_s for a, b in one.pauses),
            turns=tuple(t._replace(start_s=t[0] + s, end_s=t[1] + s) for s in shifts_s for t in one.turns),
        )
        tracemalloc.start()
        started_s = time.process_time()
        passages = stressed_passages(long, np.tile(pitch, len(shifts_s)), long_stories(long, "podcast"))
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        row(hours, len(passages), f"{time.process_time() - started_s:.1f}", f"{peak_mb:.0f}")
    targets.check(peak_mb <= 100, f"ten hours need {peak_mb:.0f} MB, at most 100")


if __name__ == "__main__":
    parts = {
        "raised": raised_pitch,
        "tuning": lambda targets: raised_pitch(targets, "tuning"),
        "features": features,
        "scale": scale,
    }
    targets = Targets()
    for part in sys.argv[1:] or ("raised", "features", "scale"):
        parts[part](targets)
    sys.exit(targets.report())
