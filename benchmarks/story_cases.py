"""Audio whose stories are known, and whose sound does not give them away. It is built once and kept."""

import subprocess
from collections.abc import Iterator, Sequence
from itertools import cycle, permutations
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks.places import BUILD, DATA
from newscomm_server.analysis.prepare import analysed
from newscomm_server.audio.frames import RATE
from newscomm_server.audio.synthesis import speak
from newscomm_shared.toc import AUDIO_RATE
from training.programmes import Programme

FOLDER = BUILD / "stories"
VOICES = ("en_US-ljspeech-medium", "en_US-john-medium")
# The reports that share a reader, by their sign-offs.
READERS = (
    ("as20210401a1", "as20210406a4", "st20210407a2"),
    ("ac20210405a1", "as20210408a2"),
    ("ac20210404a1", "hl20210405a1"),
)


def read_aloud(programmes: Sequence[Programme]) -> Iterator[Path]:
    """One Piper voice reads a whole bulletin, with pauses that know nothing of its stories."""
    for programme, voice in zip(programmes, cycle(VOICES)):
        if not (path := FOLDER / f"read-{programme.name}.flac").exists():
            chance, parts, starts_s = np.random.default_rng(0), [np.zeros(RATE // 2)], {}
            spoken = speak(voice, [sentence.text for sentence in programme.sentences])
            for sentence, samples in zip(programme.sentences, spoken, strict=True):
                first, last = np.flatnonzero(np.abs(samples) > 0.02)[[0, -1]]
                starts_s[round(sentence.start_s, 2)] = sum(map(len, parts)) / RATE
                parts.append(soxr.resample(samples[first:last] / 2, AUDIO_RATE, RATE))
                parts.append(np.zeros(int(RATE * chance.uniform(0.3, 0.6))))
            _write(path, parts, [[starts_s[round(s, 2)] for s in story] for story in programme.stories])
        yield path


def joined_reports() -> Iterator[Path]:
    """The openings of one reader's real reports, of 15 to 180 s, parted by the reader's usual pause."""
    lengths_s = cycle((40, 15, 90, 25, 180))
    for names in (order for reader in READERS for order in permutations(reader)):
        wanted_s = [next(lengths_s) for _ in names]
        if not (path := FOLDER / f"joined-{'-'.join(names)}.flac").exists():
            parts = [_opening(name, length_s) for name, length_s in zip(names, wanted_s, strict=True)]
            starts_s = np.cumsum([0, *map(len, parts[:-1])]) / RATE
            _write(path, parts, np.column_stack([starts_s, starts_s]))
        yield path


def of_length(path: Path, seconds: int) -> Path:
    """Real reports, one after another and over again."""
    listing, reports = path.with_suffix(".txt"), sorted(DATA.glob("broadcasts/report-*"))
    listing.write_text("".join(f"file '{one.absolute()}'\n" for one in reports * 15))
    join = ["ffmpeg", "-v", "fatal", "-f", "concat", "-safe", "0", "-i", listing, "-t", str(seconds)]
    subprocess.run([*join, *["-c", "copy"] * (path.suffix == ".opus"), path], check=True)
    return path


def _opening(name: str, length_s: float) -> np.ndarray:
    with analysed(DATA / "broadcasts" / f"report-{name}.opus") as (structure, tape):
        pauses = np.array(structure.pauses)
        # These readers pause at commas too. The longest two fifths of their pauses end sentences.
        ends = pauses[np.diff(pauses)[:, 0] >= np.percentile(np.diff(pauses), 60)]
        end_s = ends[np.abs(ends[:, 0] - length_s).argmin(), 0]
        speech = tape.read(int(max(structure.turns[0].start_s - 0.05, 0) * RATE), int((end_s + 0.2) * RATE))
        return np.pad(speech, (0, int((np.median(np.diff(ends)) - 0.25) * RATE)))


def _write(path: Path, parts: Sequence[np.ndarray], stories: Sequence[Sequence[float]]) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    samples = np.concatenate(parts)
    np.savetxt(path.with_suffix(".tsv"), stories, "%.3f", "\t", header="from_s\tstart_s", comments="")
    draft = path.with_name("draft.flac")
    soundfile.write(draft, samples + np.random.default_rng(0).normal(0, 3e-4, len(samples)), RATE)
    draft.rename(path)
