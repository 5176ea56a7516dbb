"""`newscomm evaluate`: how well the analysis finds the speakers and stories that references give."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from newscomm_server.commands.analyze import add_analysis_arguments, analyze_with_progress, print_failure
from newscomm_shared.cli import print_json
from newscomm_shared.errors import FormatError, NewsCommError
from newscomm_shared.jumps import COARSE, landings_s
from newscomm_shared.structure import Turn

if TYPE_CHECKING:
    from newscomm_server.analysis.references import Reference
    from newscomm_server.analysis.scoring import Score, StoryScore

_HEADINGS = ("Changes", "Hits", "False alarms", "F1", "Indexing", "Stories found", "Elsewhere")


def configure(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser)
    parser.add_argument(
        "--rttm", type=Path, help="the true turns of all the files (default: NAME.rttm beside each)"
    )
    parser.add_argument(
        "--stories",
        type=Path,
        help="the story starts of one file (default: NAME.stories or NAME.tsv beside it)",
    )
    parser.add_argument(
        "--within",
        type=_seconds,
        default=1.0,
        metavar="S",
        help="how near a story a landing must be (default: 1)",
    )
    parser.add_argument(
        "--words",
        action=argparse.BooleanOptionalAction,
        help="find stories from the words, not the sound alone (default: where there are stories to score)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object a file, then the total")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from newscomm_server.analysis import references
    from newscomm_server.analysis.scoring import Score, StoryScore, read_rttm_by_name
    from newscomm_server.audio.decode import AudioError

    if args.stories and len(args.files) > 1:
        raise NewsCommError("--stories is for one recording; for several, put NAME.stories beside each")
    named = references.read_file(args.rttm, read_rttm_by_name) if args.rttm else None

    # All references are read first, so that a mistake in the last is not an hour's wait away.
    ready = []
    for name in args.files:
        try:
            ready.append((name, _reference(Path(name), named, args)))
        except NewsCommError as error:
            print_failure(name, error, as_json=args.json)
    if args.words is None:
        args.words = any(reference.stories for _, reference in ready)

    scored, all_speakers, all_stories = 0, None, None
    for name, reference in ready:
        try:
            speakers, stories = _score(Path(name), reference, args)
        except (AudioError, FormatError, OSError, references.MisfitError) as error:
            print_failure(name, error, as_json=args.json)
            continue
        all_speakers = speakers + (all_speakers or Score()) if speakers else all_speakers
        all_stories = stories + (all_stories or StoryScore()) if stories else all_stories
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


def _reference(path: Path, named: dict[str, list[Turn]] | None, args: argparse.Namespace) -> Reference:
    from newscomm_server.analysis import references
    from newscomm_server.words.captions import is_captions

    if not path.exists():
        raise NewsCommError("there is no such file")
    stories = (
        references.read_file(args.stories, references.read_stories)
        if args.stories
        else references.stories_beside(path)
    )
    if is_captions(path):
        turns = None
    elif named is None:
        turns = references.turns_beside(path)
    else:
        turns = references.turns_of(path, named, alone=len(args.files) == 1)
    if turns is None and not stories:
        rttm = "" if is_captions(path) else f"{path.stem}.rttm or "
        raise NewsCommError(f"has no {rttm}{path.stem}.stories beside it; name its reference with an option")
    return references.Reference(turns, stories)


def _score(
    path: Path, reference: Reference, args: argparse.Namespace
) -> tuple[Score | None, StoryScore | None]:
    from newscomm_server.analysis.scoring import jumps_to, score, score_stories
    from newscomm_server.commands.stories import tell
    from newscomm_server.words.captions import is_captions

    speakers = None
    if is_captions(path):
        told, _, duration_s = tell(path, args)
    else:
        _, structure = analyze_with_progress(path, args, or_by_sound=False)
        told, duration_s = structure.stories, structure.duration_s
        speakers = None if reference.turns is None else score(reference.turns, structure.turns)
    reference.check_fits(duration_s)
    found_s = jumps_to(told) if told or is_captions(path) else landings_s(structure, COARSE)
    return speakers, score_stories(reference.stories, found_s, args.within) if reference.stories else None


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d{1,3}(\.\d+)?", text):
        raise argparse.ArgumentTypeError(f"{text} is not a number of seconds, such as 1 or 15")
    return float(text)


def _fields(speakers: Score | None, stories: StoryScore | None) -> dict[str, object]:
    fields: dict[str, object] = {}
    if speakers:
        fields |= {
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


def _cells(speakers: Score | None, stories: StoryScore | None) -> list[str]:
    cells = ["-"] * len(_HEADINGS)
    if speakers:
        shares = speakers.hit_rate, speakers.false_alarm_rate, speakers.f1, speakers.indexing_accuracy
        cells[:5] = str(speakers.true_changes), *(f"{share:.1%}" for share in shares)
    if stories:
        cells[5:] = f"{stories.found} of {stories.stories}", f"{stories.elsewhere} of {stories.landings}"
    return cells


def _row(cells: Sequence[str], name: str) -> str:
    columns = (cell.rjust(max(len(heading), 6)) for cell, heading in zip(cells, _HEADINGS, strict=True))
    return "  ".join([*columns, name])
