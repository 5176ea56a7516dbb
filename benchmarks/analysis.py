"""NewsComm's analysis beside senko and the 1996 method. Exits 1 if a target is missed.

    python -m benchmarks.analysis [accuracy] [speed] [scale]

The first run builds the cases and runs both baselines on them, which takes half an hour. Later runs reuse
the baselines' turns. Speed is measured afresh each time.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from benchmarks import cases, rule_1996, senko
from benchmarks.places import DATA
from benchmarks.remembered import remembered
from benchmarks.targets import Targets, heading, row
from newscomm_server.analysis.prepare import analyze, analyze_tape, prepare
from newscomm_server.analysis.references import read_stories
from newscomm_server.analysis.scoring import Score, StoryScore, score, score_stories
from newscomm_server.audio.decode import decode
from newscomm_server.audio.frames import RATE
from newscomm_server.audio.tape import blank_tape
from newscomm_shared.jumps import COARSE, landings_s
from newscomm_shared.structure import Structure, Turn
from newscomm_shared.toc import Toc
from tests.running import NEWSCOMM, eventually, newscomm, started
from tests.server.analysis.programmes import read_rttm

NEWSCASTS = sorted(DATA.glob("newscasts/*.mp3"))


def vowel_net(files: list[Path]) -> Iterator[tuple[list[Turn], float]]:
    for path in files:
        started_s = time.process_time()
        yield list(analyze(path, method="vowel-net", threads=1).turns), time.process_time() - started_s


def accuracy(targets: Targets) -> None:
    folder = cases.build("reserved")
    groups = {"spliced": sorted(folder.glob("spliced-*.mp3"))}
    groups |= {case.__name__: sorted(folder.glob(f"{case.__name__}-*.wav")) for case in cases.CASES}
    groups |= {"meetings": sorted(DATA.glob("meetings/*.flac")), "newscasts": NEWSCASTS}
    structures = {path: analyze(path) for files in groups.values() for path in files}

    print("Cells are F1 (hits, false alarms), then indexing accuracy; or the count of false changes.")
    heading("Case", "Changes", "NewsComm", "senko", "vowel-net")
    for name, files in groups.items():
        truths = [read_rttm(path.with_suffix(".rttm").read_text()) for path in files]
        found = [structures[path].turns for path in files]
        systems = found, remembered("senko", files, senko.run), remembered("vowel-net", files, vowel_net)
        ours, peer, _ = scores = [sum(map(score, truths, turns, strict=True), Score()) for turns in systems]
        row(name.replace("_", " "), ours.true_changes, *map(_cell, scores))
        if ours.true_changes:
            slack = 0.01 if name in ("spliced", "newscasts") else 0.03
            verdict = f"{name}: F1 {ours.f1:.1%}, at most {slack:.0%} under senko's {peer.f1:.1%}"
            targets.check(ours.f1 >= peer.f1 - slack, verdict)
        if name == "spliced":
            share = ours.indexing_accuracy
            targets.check(share >= 0.95, f"spliced: indexing {share:.1%}, at least 95%")
        if name == "hour":
            targets.check(ours.reported_changes <= 5, f"hour: {ours.reported_changes} changes, at most 5")
    _stories({name: groups[name] for name in ("spliced", "presenters", "newscasts")}, structures, targets)


def _cell(result: Score) -> str:
    if not result.true_changes:
        return str(result.reported_changes)
    shares = result.f1, result.hit_rate, result.false_alarm_rate, result.indexing_accuracy
    return "**{:.1f}** ({:.0f}, {:.0f}) {:.1f}".format(*(100 * share for share in shares))


def _stories(groups: dict[str, list[Path]], structures: dict[Path, Structure], targets: Targets) -> None:
    heading("Case", "Stories", "Coarse jumps: found, elsewhere", "1996 rule: found, elsewhere")
    for name, files in groups.items():
        truths = [read_stories(path.with_suffix(".stories").read_text()) for path in files]
        ours, _ = scores = [
            sum(
                map(score_stories, truths, (rule(structures[path]) for path in files), strict=True),
                StoryScore(),
            )
            for rule in (lambda structure: landings_s(structure, COARSE), rule_1996.landings_s)
        ]
        row(
            name,
            ours.stories,
            *(f"{one.found / one.stories:.0%}, {one.elsewhere / max(one.landings, 1):.0%}" for one in scores),
        )
        targets.check(
            ours.found / ours.stories >= 0.8,
            f"{name}: {ours.found / ours.stories:.0%} of stories found, at least 80%",
        )
        targets.check(
            ours.elsewhere / max(ours.landings, 1) <= 0.4,
            f"{name}: {ours.elsewhere / max(ours.landings, 1):.0%} elsewhere, at most 40%",
        )


def _cpu_s(work: Callable[..., object], *arguments: object, **options: object) -> float:
    started_s = time.process_time()
    work(*arguments, **options)
    return time.process_time() - started_s


def speed(targets: Targets) -> None:
    files, audio_s, analysis_s, command_s, intake_s = NEWSCASTS[::3], 0.0, 0.0, 0.0, 0.0
    analyze(sorted(DATA.glob("meetings/*.flac"))[0])  # senko's runner warms up too.
    for path in files:
        with TemporaryDirectory() as scratch, blank_tape(RATE) as tape, threadpool_limits(1):
            decode(path, tape, lambda share: None)
            audio_s += tape.duration_s
            analysis_s += _cpu_s(analyze_tape, tape, lambda share: map)
            command_s += _cpu_s(analyze, path, threads=1)
            intake_s += _cpu_s(prepare, path, Path(scratch, "audio.opus"), threads=1)
    senko_s = sum(cpu_s for _, cpu_s in senko.run(files))
    list(vowel_net(sorted(DATA.glob("meetings/*.flac"))[:1]))  # Loads its libraries.
    heading("One thread", "Audio seconds per CPU second", "Times senko")
    for name, cpu_s in {
        "Analysis, given decoded audio": analysis_s,
        "Decode, level, analyse": command_s,
        "Whole intake, with Opus encoding": intake_s,
        "senko, given decoded audio": senko_s,
        "vowel-net": sum(cpu_s for _, cpu_s in vowel_net(files)),
    }.items():
        row(name, f"{audio_s / cpu_s:.0f}", f"{senko_s / cpu_s:.1f}")
    targets.check(senko_s / analysis_s >= 10, f"analysis {senko_s / analysis_s:.1f} times senko, at least 10")
    targets.check(senko_s / intake_s >= 4, f"intake {senko_s / intake_s:.1f} times senko, at least 4")


def _joined(path: Path, seconds: int) -> Path:
    listing = path.with_suffix(".txt")
    listing.write_text("".join(f"file '{one.absolute()}'\n" for one in NEWSCASTS * 15))
    join = ["ffmpeg", "-v", "fatal", "-f", "concat", "-safe", "0", "-i", listing]
    subprocess.run([*join, "-t", str(seconds), "-c", "copy", path], check=True)
    return path


def measured(command: list) -> tuple[float, float]:
    """Return CPU seconds and peak MB. A child of this large process would inherit its peak."""
    done = subprocess.run(["time", "-f", "%U %S %M", *command], capture_output=True, text=True, check=True)
    user_s, system_s, peak_kb = map(float, done.stderr.split()[-3:])
    return user_s + system_s, peak_kb / 1000


def scale(targets: Targets) -> None:
    heading("`server scan`, every core", "Seconds", "CPU seconds", "Peak MB")
    cpu_s = {}
    with TemporaryDirectory() as scratch:
        for hours in (1, 10):
            home = Path(scratch, str(hours))
            newscomm("server", "init", "--home", home)
            _joined(home / "incoming" / "books" / "long.mp3", hours * 3600)
            started_s = time.monotonic()
            used_s, peak_mb = measured([*NEWSCOMM, "server", "scan", "--home", home])
            cpu_s[hours] = used_s
            row(f"{hours} h", f"{time.monotonic() - started_s:.0f}", f"{cpu_s[hours]:.0f}", f"{peak_mb:.0f}")
        targets.check(
            cpu_s[10] <= 11 * cpu_s[1], f"10 h takes {cpu_s[10] / cpu_s[1]:.1f} times 1 h, at most 11"
        )
        targets.check(peak_mb < 1500, f"10 h peaks at {peak_mb:.0f} MB, under 1500")
        wait_s = _bulletin_wait_s(Path(scratch))
    targets.check(wait_s < 15, f"a 5-minute bulletin is in the outbox after {wait_s:.1f} s, under 15")


def _bulletin_wait_s(scratch: Path) -> float:
    home, bulletin = scratch / "idle", _joined(scratch / "bulletin.mp3", 300)
    newscomm("server", "init", "--home", home)
    newscomm("server", "add-box", "car", "--home", home)
    with started("server", "run", "--home", home) as daemon:
        daemon.stdout.readline()
        started_s = time.monotonic()
        shutil.copy(bulletin, home / "incoming" / "radio")
        eventually(lambda: Toc.load(home / "boxes" / "car" / "outbox" / "toc.json").entries)
        return time.monotonic() - started_s


if __name__ == "__main__":
    if not NEWSCASTS:
        sys.exit(f"needs {DATA}/newscasts; set NEWSCOMM_TEST_DATA")
    parts, targets = {part.__name__: part for part in (accuracy, speed, scale)}, Targets()
    for name in sys.argv[1:] or parts:
        parts[name](targets)
    sys.exit(targets.report())
