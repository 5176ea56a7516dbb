"""Plant repeats in re-encoded programmes, and measure what is found and what it costs."""

import argparse
import hashlib
import sys
import time
from collections import Counter
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np

from benchmarks.places import BUILD, DATA
from benchmarks.studio import RATE, SPEECH_RMS, Programme, phrases, voice
from benchmarks.targets import Targets
from newscomm_server.analysis.prepare import prepare
from newscomm_server.audio.decode import decode
from newscomm_server.audio.encode import write_opus
from newscomm_server.audio.level import Levelled
from newscomm_server.audio.tape import blank_tape
from newscomm_server.home import Home
from newscomm_server.library import media, recordings
from newscomm_server.library.database import Library
from newscomm_server.library.repeats import passages_of
from newscomm_server.library.sources import NewSource, ensure_source
from newscomm_server.repeats import fingerprint, index
from newscomm_server.stages.fingerprint import enter_fingerprint
from newscomm_shared.structure import Span, join_spans
from newscomm_shared.toc import AUDIO_RATE, MediaFile

CODECS = [("libmp3lame", "mp3", 32), ("aac", "m4a", 48), ("libmp3lame", "mp3", 64), ("libopus", "ogg", 24)]
EDGE_S = 0.3
HOUR = round(3600 / fingerprint.FRAME_S)


def programmes(count: int, tuning: bool):
    """Yield each one's samples, its planted spans and its unique speech. No phrase is said twice."""
    rng = np.random.default_rng(1 if tuning else 3)
    names = sorted(path.stem for path in DATA.glob("speakers/*.opus"))
    names = names[::5] if tuning else [name for name in names if name not in names[::5]]
    rng.shuffle(names)
    unsaid = [phrase for name in names for phrase in phrases(voice(name))]

    def talk(programme: Programme, seconds: float) -> None:
        until_s = programme.now_s + seconds
        while programme.now_s < until_s:
            programme.put(unsaid.pop(), "unique")
            programme.pause()

    def spot(seconds: float, bed: bool) -> np.ndarray:
        talk(made := Programme({}, rng), seconds)
        while made.turns[-1].end_s < 0.3 + seconds:
            talk(made, 0.1)
        samples = made.mixed()[round(0.3 * RATE) : round(made.turns[-1].end_s * RATE)]
        return samples + bed * made.music(len(samples) / RATE, SPEECH_RMS / 4)

    studio = Programme({}, rng)
    items = [studio.music(8, SPEECH_RMS), spot(5, False), spot(12, True), spot(25, False)]
    items += [spot(rng.uniform(5, 20), bed=number % 2 == 0) for number in range(count // 5)]
    beds = [studio.music(30, SPEECH_RMS) for _ in range(2)]
    for number in range(count):
        programme, planted = Programme({}, rng), []
        talk(programme, 2)
        for item in (number % len(items), (number + 1 + number // len(items)) % len(items)):
            start_s = programme.now_s
            programme.put(items[item] * 10 ** rng.uniform(-0.2, 0.2))
            planted.append(Span(start_s, programme.now_s))
            programme.pause()
            talk(programme, 3)
        start_s = programme.now_s  # The same music under new words, from 3 to 15 dB down.
        talk(programme, 9)
        bed = beds[number % 2][: round((programme.now_s - start_s) * RATE)]
        programme.sounds.append((round(start_s * RATE), bed * 10 ** (rng.uniform(-15, -3) / 20)))
        samples = programme.mixed() * 10 ** rng.uniform(-0.6, 0.2)
        yield samples, planted, [Span(turn.start_s, turn.end_s) for turn in programme.turns]


def publish(samples: np.ndarray, stem: Path, number: int) -> Path:
    codec, suffix, kbps = CODECS[number % len(CODECS)]
    with av.open(path := stem.with_suffix(f".{suffix}"), "w") as container:
        stream = container.add_stream(codec, (24_000, 48_000, 16_000)[number % 3], layout="mono")
        stream.codec_context.bit_rate = kbps * 1000
        frame = av.AudioFrame.from_ndarray(samples.clip(-1, 1).astype("f")[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts, frame.time_base = RATE, 0, Fraction(1, RATE)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def stored(samples: np.ndarray, number: int) -> Path:
    """The audio as intake stores it, after a publisher's encoder."""
    opus = BUILD / "repeats" / f"{hashlib.sha256(samples).hexdigest()[:16]}.opus"
    if not opus.exists():
        opus.parent.mkdir(parents=True, exist_ok=True)
        with blank_tape(AUDIO_RATE) as tape:
            decode(publish(samples, opus, number), tape, lambda share: None)
            write_opus(Levelled(tape).blocks(), opus.with_suffix(".new"))
        opus.with_suffix(".new").rename(opus)
    return opus


def add(library: Library, key: str, levels: fingerprint.Levels) -> None:
    source_id = ensure_source(library, NewSource("radio/Test", "Test", "news"))
    description = recordings.Description(source_id=source_id, title=key, name_key=key, track_key=None)
    recordings.add_recording(
        library, key, description, duration_s=len(levels) * fingerprint.FRAME_S, published=0
    )
    audio = MediaFile(f"{hashlib.sha256(key.encode()).hexdigest()}.opus", 0)
    media.attach(library, key, {"audio": audio})
    enter_fingerprint(library, key, audio, levels, library.home.drafts)


def overlap_s(one: Span, other: Span) -> float:
    return max(0.0, min(one.end_s, other.end_s) - max(one.start_s, other.start_s))


def accuracy(library: Library, targets: Targets, count: int, tuning: bool) -> list[fingerprint.Levels]:
    truths, every, total, edges_s = [], [], Counter(), []
    for number, (samples, planted, unique) in enumerate(programmes(count, tuning)):
        every.append(fingerprint.levels_of_file(stored(samples, number)))
        add(library, str(number), every[-1])
        truths.append((planted, unique))
    for number, (planted, unique) in enumerate(truths):
        found = join_spans(Span(*one[:2]) for one in passages_of(library, str(number)))
        for plant in planted:
            parts = [one for one in found if overlap_s(one, plant)]
            total["planted"] += plant.end_s - plant.start_s
            total["found"] += sum(overlap_s(one, plant) for one in parts)
            total["missed"] += not parts
            if parts:
                edges_s += [abs(parts[0].start_s - plant.start_s), abs(parts[-1].end_s - plant.end_s)]
        allowed = [Span(start_s - EDGE_S, end_s + EDGE_S) for start_s, end_s in planted]
        for one in found:
            for said in unique:
                both = Span(max(one.start_s, said.start_s), min(one.end_s, said.end_s))
                total["lost"] += overlap_s(one, said) - sum(overlap_s(both, near) for near in allowed)
        total["unique"] += sum(end_s - start_s for start_s, end_s in unique)
    share, near = total["found"] / total["planted"], sum(edge_s <= EDGE_S for edge_s in edges_s)
    targets.check(
        share >= 0.95,
        f"{share:.1%} of {total['planted']:.0f} repeated s found; {total['missed']} copies missed",
    )
    targets.check(
        near == len(edges_s),
        f"{near} of {len(edges_s)} edges within {EDGE_S} s; "
        f"median {np.median(edges_s):.2f} s, worst {max(edges_s):.2f} s",
    )
    targets.check(
        total["lost"] < 1e-6, f"{total['lost']:.2f} of {total['unique']:.0f} s of unique speech taken"
    )
    return every


def intake_cost(targets: Targets, library: Library) -> None:
    original, opus = min(DATA.glob("newscasts/*.mp3")), library.home.drafts / "audio.opus"
    prepare(
        min(DATA.glob("speakers/*.opus"), key=lambda path: path.stat().st_size), opus
    )  # Loads the models.
    started = time.process_time()
    prepare(original, opus)
    prepared = time.process_time()
    add(library, "cost", fingerprint.levels_of_file(opus))
    share = (time.process_time() - prepared) / (prepared - started)
    targets.check(
        share <= 0.15, f"fingerprinting adds {share:.1%} to intake's {prepared - started:.1f} s of CPU"
    )


def at_scale(library: Library, targets: Targets, real: list[fingerprint.Levels]) -> None:
    """Random keys stand for 1,000 hours. The new hour has ten minutes that the library holds."""
    rng, each = np.random.default_rng(3), HOUR // index.LISTED_ONE_IN
    library.run("PRAGMA cache_size = -400000")
    library.run(
        """WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT :rows)
        INSERT INTO landmarks SELECT n * :gap + abs(random()) % :gap, 10000 + n / :each, n % :each * 16
        FROM numbers""",
        rows=1000 * each,
        gap=2**30 // (1000 * each),
        each=each,
    )
    library.run("PRAGMA wal_checkpoint(TRUNCATE)")
    hour = rng.integers(100, 160, (HOUR, fingerprint.BANDS), np.uint8)
    for number, levels in enumerate(real[:20]):
        part = levels[: HOUR // 120]
        hour[number * HOUR // 20 :][: len(part)] = part
    with Library(library.home) as fresh:
        started, cpu = time.perf_counter(), time.process_time()
        add(fresh, "hour", hour)
        took_s, cpu_s = time.perf_counter() - started, time.process_time() - cpu
        found_s = sum(one.end_s - one.start_s for one in passages_of(fresh, "hour"))
    targets.check(
        took_s < 2,
        f"a new hour is matched and listed against 1,000 in {took_s:.2f} s ({cpu_s:.2f} s of CPU), finding "
        f"{found_s:.0f} s; the index takes {library.home.database.stat().st_size / 1e6:.0f} MB",
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="only accuracy, on the voices kept for tuning")
    tuning, targets = parser.parse_args().tuning, Targets()
    BUILD.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=BUILD) as folder:
        (home := Home(Path(folder))).create()
        with Library(home, create=True) as library:
            real = accuracy(library, targets, 14 if tuning else 50, tuning)
            if not tuning:
                intake_cost(targets, library)
                at_scale(library, targets, real)
    return targets.report()


if __name__ == "__main__":
    sys.exit(main())
