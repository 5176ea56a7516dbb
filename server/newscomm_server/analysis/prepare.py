"""All the work on one recording: decode, level, analyse, encode."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal

import soxr
from threadpoolctl import threadpool_limits

from newscomm_server.analysis import networks
from newscomm_server.analysis import turns as usual_method
from newscomm_server.analysis.pool import Pool
from newscomm_server.analysis.salience import grade_points
from newscomm_server.analysis.silences import find_silences
from newscomm_server.analysis.speech import voice_band_db
from newscomm_server.audio import frames
from newscomm_server.audio.decode import AudioError, decode, read_chapters
from newscomm_server.audio.encode import write_opus
from newscomm_server.audio.level import Levelled
from newscomm_server.audio.tape import Floats, Tape, blank_tape
from newscomm_server.settings import usable_cores
from newscomm_shared.structure import Chapter, Structure, holding_the_floor
from newscomm_shared.toc import AUDIO_RATE

Progress = Callable[[float], object]
Threads = int | Callable[[], int] | None  # A function is asked again after each report.
Method = Literal["fast", "vowel-net"]
_DECODING = 0.1  # Its share of the work.


def prepare(
    path: Path, opus: Path, *, threads: Threads = None, progress: Progress | None = None
) -> Structure:
    """Write a file's sound to `opus`, levelled, and return its structure on the same timeline.

    Every core is used unless `threads` says otherwise. `progress` is called on the caller's thread with
    the share done. While it blocks the work waits, and if it raises the work stops.
    On any failure `opus` may be left incomplete.
    """
    with _opened(path, threads, progress) as (sound, pool):
        if sound.silent:
            raise AudioError("silent from start to end")
        encoding = pool.submit(_encode, pool.paced(sound.blocks()), opus)
        with _at_models_rate(sound) as tape:
            structure = analyze_tape(tape, pool.step, read_chapters(path, sound.duration_s))
        pool.result(encoding)
        pool.report(1.0)
        return replace(structure, duration_s=sound.duration_s)


def analyze(
    path: Path,
    *,
    method: Method = "fast",
    chapters: tuple[Chapter, ...] = (),
    threads: Threads = None,
    progress: Progress | None = None,
) -> Structure:
    """Return the structure that `prepare` would, without encoding. Silence is no error here.

    `chapters` stand in if the file has none.
    """
    with analysed(path, method=method, chapters=chapters, threads=threads, progress=progress) as (found, _):
        return found


@contextmanager
def analysed(
    path: Path,
    *,
    method: Method = "fast",
    chapters: tuple[Chapter, ...] = (),
    threads: Threads = None,
    progress: Progress | None = None,
) -> Iterator[tuple[Structure, Tape]]:
    """As `analyze`, with the level 16 kHz samples for any further work."""
    with _opened(path, threads, progress) as (sound, pool), _at_models_rate(sound) as tape:
        structure = analyze_tape(tape, pool.step, read_chapters(path, sound.duration_s) or chapters, method)
        yield replace(structure, duration_s=sound.duration_s), tape


def loudness_of(opus: Path, progress: Progress) -> Floats:
    """Return what grading the points again needs of prepared audio."""
    with blank_tape(frames.RATE) as tape:
        decode(opus, tape, progress)
        return voice_band_db(tape)


def _encode(blocks: Generator[Floats], opus: Path) -> None:
    with closing(blocks):  # However it ends, it gives up its turn.
        write_opus(blocks, opus)


@contextmanager
def _opened(path: Path, threads: Threads, progress: Progress | None) -> Iterator[tuple[Levelled, Pool]]:
    report = progress or (lambda share: None)
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))  # Only the pool may spread work over cores.
        executor = ThreadPoolExecutor(usable_cores(None if callable(threads) else threads))
        # The tape closes first, which stops an encoder that is still reading it.
        stack.callback(executor.shutdown, cancel_futures=True)
        tape = stack.enter_context(blank_tape(AUDIO_RATE))
        decode(path, tape, lambda share: report(share * _DECODING))
        yield (
            Levelled(tape),
            Pool(executor, report, threads if callable(threads) else usable_cores, _DECODING),
        )


@contextmanager
def _at_models_rate(sound: Levelled) -> Iterator[Tape]:
    with blank_tape(frames.RATE) as tape:
        resampler = soxr.ResampleStream(AUDIO_RATE, frames.RATE, 1)
        for block in sound.blocks():
            tape.append(resampler.resample_chunk(block))
        tape.append(resampler.resample_chunk(block[:0], last=True))
        yield tape


def analyze_tape(
    tape: Tape,
    step: Callable[[float], networks.Spread] = lambda share: map,
    chapters: tuple[Chapter, ...] = (),
    method: Method = "fast",
) -> Structure:
    """The analysis proper, of level 16 kHz samples."""
    if method == "vowel-net":  # Imported late: scikit-learn and librosa take seconds to load.
        from newscomm_server.analysis.vowel_net import find_pauses_and_turns
    else:
        networks.load()
        find_pauses_and_turns = usual_method.find_pauses_and_turns
    loudness_db = voice_band_db(tape)
    pauses, turns = find_pauses_and_turns(tape, loudness_db, step)
    return Structure(
        duration_s=tape.duration_s,
        points=grade_points(pauses, holding_the_floor(turns), chapters, loudness_db),
        pauses=tuple(pauses),
        silences=tuple(find_silences(pauses, loudness_db)),
        turns=tuple(turns),
        chapters=chapters,
    )
