"""How well and how fast stories are found. Exits 1 if a target is missed.

    python -m benchmarks.stories [accuracy] [speed] [scale]

No programme is scored by weights that saw it: `accuracy` trains its own, by the recipe of those that ship.
"""

import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks import story_cases
from benchmarks.analysis import measured
from benchmarks.peer_whisper import faster_whisper_cpu_s
from benchmarks.places import DATA
from benchmarks.targets import Targets, heading, row
from newscomm_server.analysis.learned import Net
from newscomm_server.analysis.prepare import analyze
from newscomm_server.analysis.references import stories_beside
from newscomm_server.analysis.scoring import StoryScore, jumps_to, score_stories
from newscomm_server.stories.hearing import hear
from newscomm_server.stories.telling import stories_in_text
from newscomm_shared.jumps import COARSE, landings_s
from newscomm_shared.structure import Structure
from newscomm_shared.toc import Toc
from tests.running import NEWSCOMM, eventually, newscomm, started
from training import fitting, programmes
from training.programmes import Programme

FOLDS = 4
BULLETINS, SOLOS, TALKS = programmes.REAL_STYLES
REPORTS = sorted(DATA.glob("broadcasts/report-*"))
ROUNDUP = DATA / "broadcasts" / "roundup.mp3"


def using(nets: dict[str, Net]) -> AbstractContextManager[object]:
    return patch("newscomm_server.stories.cuts.load_nets", lambda path: nets)


def score_text(programme: Programme) -> StoryScore:
    kind = "podcast" if programme.style in ("solo", "talk") else "news"
    found = stories_in_text(programme.sentences, programme.meanings, kind)
    within_s = 15 if programme.is_talk else 1
    return score_stories(programme.stories, jumps_to(found), within_s)


def score_audio(path: Path, structure: Structure) -> StoryScore:
    return score_stories(stories_beside(path), landings_s(structure, COARSE))


def show(name: str, scores: Sequence[StoryScore]) -> StoryScore:
    total = sum(scores, StoryScore())
    shares = total.found_rate, total.elsewhere_rate, total.f1
    row(name, len(scores), total.stories, *(f"{share:.1%}" for share in shares))
    return total


def accuracy(targets: Targets) -> None:
    def check(name: str, scores: Sequence[StoryScore], found: float, elsewhere: float) -> None:
        total = show(name, scores)
        targets.check(
            total.found_rate >= found, f"{name}: {total.found_rate:.1%} found, at least {found:.1%}"
        )
        verdict = f"{name}: {total.elsewhere_rate:.1%} elsewhere, at most {elsewhere:.1%}"
        targets.check(total.elsewhere_rate <= elsewhere, verdict)

    everything, scores = [*programmes.real(), *programmes.practice()], defaultdict(list)
    for fold in range(FOLDS):
        with using(fitting.fit_words([one for n, one in enumerate(everything) if n % FOLDS != fold])):
            for one in everything[fold::FOLDS]:
                is_foreign = one.language != "en" and one.style in ("bulletin", "roundup")
                scores["foreign" if is_foreign else one.publisher].append(score_text(one))

    heading("Material", "Programmes", "Starts", "Found", "Elsewhere", "F1")
    check("Hourly bulletins", scores[BULLETINS], 0.92, 0.08)
    check("One-voice news podcasts", scores[SOLOS], 0.7, 0.3)
    f1 = show("Conversations, within 15 s", scores[TALKS]).f1
    targets.check(f1 >= 0.45, f"conversations: F1 {f1:.1%}, at least 45%")
    show("Model-written news in other languages", scores["foreign"])

    # All the audio is from the broadcaster of the bulletins, too.
    bulletins = [one for one in everything if one.publisher == BULLETINS]
    with using(fitting.fit_words([one for one in everything if one.publisher != BULLETINS])):
        unseen = [score_text(one) for one in bulletins]
        check("Hourly bulletins, their broadcaster left out", unseen, 0.88, 0.1)
        text = show("A quarter of those", unseen[::4])
        read = [
            score_audio(path, hear(path, "news").structure) for path in story_cases.read_aloud(bulletins[::4])
        ]
        check(
            "That quarter, through Piper and Whisper",
            read,
            text.found_rate - 0.04,
            text.elsewhere_rate + 0.04,
        )
        joined = [score_audio(path, hear(path, "news").structure) for path in story_cases.joined_reports()]
        show("One reader's real reports, joined", joined)
        check("A real round-up", [score_audio(ROUNDUP, hear(ROUNDUP, "news").structure)], 1, 0.25)
        false = sum(len(jumps_to(hear(path, "news").structure.stories)) for path in REPORTS)
    show("The round-up, by sound alone", [score_audio(ROUNDUP, analyze(ROUNDUP))])
    targets.check(false <= 5, f"{len(REPORTS)} one-topic reports have {false} false stories, at most 5")


def speed(targets: Targets) -> None:
    files = [*REPORTS[:2], DATA / "broadcasts" / "feature-46.mp3", ROUNDUP]
    hear(ROUNDUP, "news", threads=1)  # Loads the models, as the peer's are loaded.
    cpu_s, audio_s = defaultdict(float), 0.0
    for path in files:
        began_s = time.process_time()
        audio_s += hear(path, "news", threads=1).structure.duration_s
        cpu_s["From file to stories"] += time.process_time() - began_s
        cpu_s["faster-whisper, batched and greedy: text only"] += faster_whisper_cpu_s(path, word_times=False)
        cpu_s["The same, with word times"] += faster_whisper_cpu_s(path, word_times=True)
    ours, peer, _ = (audio_s / one for one in cpu_s.values())
    cpu_s["`newscomm stories`, start-up included"], _ = measured(
        [*NEWSCOMM, "stories", "--threads", "1", *files]
    )
    heading("One core", "Times real time")
    for name, used_s in cpu_s.items():
        row(name, f"{audio_s / used_s:.1f}")
    targets.check(ours >= 15, f"from file to stories at {ours:.1f} times real time, at least 15")
    targets.check(ours > peer, f"{ours / peer:.2f} times as fast as faster-whisper")
    wait_s = _bulletin_wait_s()
    targets.check(
        wait_s <= 25, f"a 5-minute bulletin has its stories in the outbox after {wait_s:.1f} s, within 25"
    )


def _bulletin_wait_s() -> float:
    def structures() -> Iterator[Structure]:
        for entry in Toc.load(home / "boxes" / "car" / "outbox" / "toc.json").entries:
            yield Structure.load(home / "media" / entry.files["structure"].name)

    with TemporaryDirectory() as scratch:
        home, bulletin = Path(scratch, "home"), story_cases.of_length(Path(scratch, "news.mp3"), 300)
        newscomm("server", "init", "--home", home)
        newscomm("server", "add-box", "car", "--home", home)
        newscomm("server", "fetch-models", "--home", home)
        with started("server", "run", "--home", home) as daemon:
            daemon.stdout.readline()
            time.sleep(15)  # It speaks the prompts first.
            began_s = time.monotonic()
            shutil.copy(bulletin, home / "incoming" / "radio")
            eventually(lambda: any(structure.stories for structure in structures()))
            return time.monotonic() - began_s


def scale(targets: Targets) -> None:
    heading("`newscomm stories`", "CPU seconds", "Peak MB")
    used = {}
    with TemporaryDirectory() as scratch:
        for hours in (1, 10):
            path = story_cases.of_length(Path(scratch, f"{hours}.opus"), hours * 3600)
            used[hours] = measured([*NEWSCOMM, "stories", path])
            row(f"{hours} h", *(f"{figure:.0f}" for figure in used[hours]))
    for name, short, long in zip(("time", "memory"), used[1], used[10], strict=True):
        targets.check(
            long <= 11 * short, f"10 h takes {long / short:.1f} times the {name} of 1 h, at most 11"
        )


if __name__ == "__main__":
    if not REPORTS:
        sys.exit(f"needs {DATA}/broadcasts and transcripts; set NEWSCOMM_TEST_DATA")
    parts, targets = {part.__name__: part for part in (accuracy, speed, scale)}, Targets()
    for name in sys.argv[1:] or parts:
        parts[name](targets)
    sys.exit(targets.report())
