"""All the work on one recording: decode, level, analyse, encode."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeVar

import soxr
from threadpoolctl import threadpool_limits

from newscomm_server.analysis import networks
from newscomm_server.analysis import turns as usual_method
from newscomm_server.analysis.salience import grade_points
from newscomm_server.analysis.silences import find_silences
from newscomm_server.analysis.speech import voice_band_db
from newscomm_server.audio import frames
from newscomm_server.audio.decode import AudioError, decode, read_chapters
from newscomm_server.audio.encode import write_opus
from newscomm_server.audio.level import Levelled
from newscomm_server.audio.tape import Tape, blank_tape
from newscomm_shared.structure import Chapter, Structure, holding_the_floor
from newscomm_shared.toc import AUDIO_RATE

Progress = Callable[[float], object]
Method = Literal["fast", "vowel-net"]
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_DECODING = 0.1  # Its share of the work.


def prepare(
    path: Path, opus: Path, *, threads: int | None = None, progress: Progress | None = None
) -> Structure:
    """Write a file's sound to `opus`, levelled, and return its structure on the same timeline.

    Every core is used unless `threads` says otherwise. `progress` is called on the caller's thread with
    the share done. While it blocks the work waits, and if it raises the work stops.
    On any failure `opus` may be left incomplete.
    """
    with _opened(path, threads, progress) as (sound, work):
        if sound.silent:
            raise AudioError("silent from start to end")
        encoding = work.pool.submit(write_opus, work.paced(sound.blocks()), opus)
        structure = _structure(path, sound, work)
        work.result(encoding)
        work.report(1.0)
        return structure


def analyze(
    path: Path, *, method: Method = "fast", threads: int | None = None, progress: Progress | None = None
) -> Structure:
    """Return the structure that `prepare` would, without encoding. Silence is no error here."""
    with _opened(path, threads, progress) as (sound, work):
        return _structure(path, sound, work, method)


class _Work:
    """Shares out the steps of the analysis among threads, and tells how far they are."""

    def __init__(self, pool: Executor, progress: Progress) -> None:
        self.pool, self._progress, self._reporting = pool, progress, threading.Lock()
        self._shared_out = self._done = _DECODING

    def stage(self, share: float) -> networks.Spread:
        start, span = self._shared_out, share * (0.99 - _DECODING)
        self._shared_out += span

        def spread(work: Callable[[_Job], _Result], jobs: Sequence[_Job], /) -> Iterator[_Result]:
            def in_turn(job: _Job) -> _Result:
                self._wait_for_report()
                return work(job)

            futures = deque(self.pool.submit(in_turn, job) for job in jobs)
            for count in range(len(jobs)):
                result = self.result(futures.popleft())
                self.report(start + span * count / len(jobs))
                yield result

        return spread

    def paced(self, items: Iterable[_Job]) -> Iterator[_Job]:
        for item in items:
            self._wait_for_report()
            yield item

    def result(self, future: Future[_Result]) -> _Result:
        while not wait([future], timeout=1).done:
            self.report(self._done)
        return future.result()

    def report(self, done: float) -> None:
        self._done = done
        with self._reporting:
            self._progress(done)

    def _wait_for_report(self) -> None:
        with self._reporting:
            pass


@contextmanager
def _opened(path: Path, threads: int | None, progress: Progress | None) -> Iterator[tuple[Levelled, _Work]]:
    report = progress or (lambda share: None)
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))  # Only the pool may spread work over cores.
        pool = ThreadPoolExecutor(threads or os.cpu_count())
        # The tape closes first, which stops an encoder that is still reading it.
        stack.callback(pool.shutdown, cancel_futures=True)
        tape = stack.enter_context(blank_tape(AUDIO_RATE))
        decode(path, tape, lambda share: report(share * _DECODING))
        yield Levelled(tape), _Work(pool, report)


def _structure(path: Path, sound: Levelled, work: _Work, method: Method = "fast") -> Structure:
    chapters = read_chapters(path, sound.duration_s)
    with blank_tape(frames.RATE) as tape:
        resampler = soxr.ResampleStream(AUDIO_RATE, frames.RATE, 1)
        for block in sound.blocks():
            tape.append(resampler.resample_chunk(block))
        tape.append(resampler.resample_chunk(block[:0], last=True))
        return replace(analyze_tape(tape, work.stage, chapters, method), duration_s=sound.duration_s)


def analyze_tape(
    tape: Tape,
    stage: Callable[[float], networks.Spread] = lambda share: map,
    chapters: tuple[Chapter, ...] = (),
    method: Method = "fast",
) -> Structure:
    """The analysis proper, of level 16 kHz samples."""
    if method == "vowel-net":  # Imported late: torch and librosa take seconds to load.
        from newscomm_server.analysis.vowel_net import find_pauses_and_turns
    else:
        networks.load()
        find_pauses_and_turns = usual_method.find_pauses_and_turns
    loudness_db = voice_band_db(tape)
    pauses, turns = find_pauses_and_turns(tape, loudness_db, stage)
    return Structure(
        duration_s=tape.duration_s,
        points=grade_points(pauses, holding_the_floor(turns), chapters, loudness_db),
        pauses=tuple(pauses),
        silences=tuple(find_silences(pauses, loudness_db)),
        turns=tuple(turns),
        chapters=chapters,
    )
