"""`newscomm summarize`: the opening sentences of each story in a file and its stressed passages, joined."""

import argparse
from pathlib import Path

from newscomm_server.commands.analyze import add_story_arguments, analyze_with_progress
from newscomm_server.commands.output import new_file
from newscomm_shared.errors import NewsCommError
from newscomm_shared.times import clock


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="audio or video in any common format")
    parser.add_argument("out", type=Path, metavar="OUT.opus", help="the summary to write; a new file")
    add_story_arguments(parser)
    parser.set_defaults(run=run, method="fast", threads=None, words=True)


def run(args: argparse.Namespace) -> None:
    from newscomm_server.analysis.prepare import prepare
    from newscomm_server.analysis.summary import SHORTEST_WHOLE_S, choose_passages
    from newscomm_server.audio.decode import AudioError
    from newscomm_server.audio.splice import splice
    from newscomm_server.commands.progress import progress_bar

    file, out = args.file, args.out
    with new_file(out, [".opus"]) as draft:
        opus = draft.with_name("whole.opus")
        try:
            with progress_bar(file.name) as progress:
                whole = prepare(file, opus, progress=progress)
            if whole.duration_s >= SHORTEST_WHOLE_S:
                _, whole = analyze_with_progress(file, args, stressed=True)
        except AudioError as error:
            raise NewsCommError(f"{file}: {error}") from None
        if not (passages := choose_passages(whole)):
            is_short = whole.duration_s < SHORTEST_WHOLE_S
            cause = f"is shorter than {clock(SHORTEST_WHOLE_S)}" if is_short else "has too little speech"
            raise NewsCommError(f"{file} {cause}, so it has no summary")
        summary = splice(opus, whole, passages, draft)
    print(f"{out}: {clock(summary.duration_s)} of {clock(whole.duration_s)}, in {len(passages)} passages")
    for start_s, end_s in passages:
        print(f"  {clock(start_s):>9}  {end_s - start_s:.0f} s")
