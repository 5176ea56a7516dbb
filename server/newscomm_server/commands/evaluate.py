"""`newscomm evaluate`: how well the analysis finds the speakers and stories that references give."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from newscomm_server.commands.analyze import add_analysis_arguments, analyze_with_progress, print_failure
from newscomm_shared.cli import print_json
from newscomm_shared.errors import NewsCommError

if TYPE_CHECKING:
    from newscomm_server.analysis.scoring import Score, StoryScore

_HEADINGS = ("Changes", "Hits", "False alarms", "F1", "Indexing", "Stories found", "Elsewhere")


def configure(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser)
    parser.add_argument(
        "--rttm", type=Path, help="the true turns of all the files (default: NAME.rttm beside each)"
    )
    parser.add_argument(
        "--stories", type=Path, help="the story starts of one file (default: NAME.stories, if it exists)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object a file, then the total")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from newscomm_server.analysis import references
    from newscomm_server.analysis.scoring import Score, StoryScore, read_rttm_by_name, score, score_stories
    from newscomm_server.audio.decode import AudioError
    from newscomm_shared.jumps import COARSE, landings_s

    alone = len(args.files) == 1
    if args.stories and not alone:
        raise NewsCommError("--stories is for one recording; for several, put NAME.stories beside each")
    named = references.read_file(args.rttm, read_rttm_by_name) if args.rttm else None
    starts_s = references.read_file(args.stories, references.read_stories) if args.stories else None

    # All references are read first, so that a mistake in the last is not an hour's wait away.
    ready = []
    for name in args.files:
        path = Path(name)
        try:
            if not path.exists():
                raise NewsCommError("there is no such file")
            turns = (
                references.turns_beside(path)
                if named is None
                else references.turns_of(path, named, alone=alone)
            )
            ready.append((name, references.Reference(turns, starts_s or references.stories_beside(path))))
        except NewsCommError as error:
            print_failure(name, error, as_json=args.json)

    scored, all_speakers, all_stories = 0, Score(), None
    for name, reference in ready:
        try:
            _, structure = analyze_with_progress(Path(name), args)
            reference.check_fits(structure.duration_s)
        except (AudioError, OSError, references.MisfitError) as error:
            print_failure(name, error, as_json=args.json)
            continue
        speakers, stories = score(reference.turns, structure.turns), None
        all_speakers += speakers
        if reference.stories_s:
            stories = score_stories(reference.stories_s, landings_s(structure, COARSE))
            all_stories = stories + (all_stories or StoryScore())
        if args.json:
            print_json(file=name, **_fields(speakers, stories))
        else:
            if not scored:
                print(_row(_HEADINGS, "File"))
            print(_row(_cells(speakers, stories), name), flush=True)
        scored += 1

    if args.json and scored:
        print_json(file=None, files=scored, **_fields(all_speakers, all_stories))
    elif scored > 1:
        print(_row(_cells(all_speakers, all_stories), f"Total of {scored} files"))
    return int(scored < len(args.files))


def _fields(speakers: Score, stories: StoryScore | None) -> dict[str, object]:
    fields: dict[str, object] = {
        "true_changes": speakers.true_changes,
        "reported_changes": speakers.reported_changes,
        "hits": speakers.hits,
        "hit_rate": round(speakers.hit_rate, 4),
        "false_alarm_rate": round(speakers.false_alarm_rate, 4),
        "f1": round(speakers.f1, 4),
        "indexing_accuracy": round(speakers.indexing_accuracy, 4),
    }
    if stories:
        fields |= {
            "stories": stories.stories,
            "stories_found": stories.found,
            "landings": stories.landings,
            "landings_elsewhere": stories.elsewhere,
        }
    return fields


def _cells(speakers: Score, stories: StoryScore | None) -> tuple[str, ...]:
    shares = speakers.hit_rate, speakers.false_alarm_rate, speakers.f1, speakers.indexing_accuracy
    return (
        str(speakers.true_changes),
        *(f"{share:.1%}" for share in shares),
        f"{stories.found} of {stories.stories}" if stories else "-",
        f"{stories.elsewhere} of {stories.landings}" if stories else "-",
    )


def _row(cells: tuple[str, ...], name: str) -> str:
    columns = (cell.rjust(max(len(heading), 6)) for cell, heading in zip(cells, _HEADINGS, strict=True))
    return "  ".join([*columns, name])
