"""`newscomm summarize`: the opening sentences of each story in a file, joined."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from newscomm_shared.cli import clock
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import move_safely


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="audio or video in any common format")
    parser.add_argument("out", type=Path, metavar="OUT.opus", help="the summary to write; a new file")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    file, out = args.file, args.out
    if out.suffix.lower() != ".opus":
        raise NewsCommError(f"{out} must end in .opus")
    if not out.parent.is_dir():
        raise NewsCommError(f"there is no folder {out.parent}")
    if out.exists():  # `newscomm summarize *.opus` must not write over a recording.
        raise NewsCommError(f"{out} already exists; remove it, or choose another name")

    from newscomm_server.analysis.summary import SHORTEST_WHOLE_S, choose_passages
    from newscomm_server.audio.decode import AudioError
    from newscomm_server.commands.progress import progress_bar
    from newscomm_server.prepare import prepare
    from newscomm_server.splice import splice

    with TemporaryDirectory(dir=out.parent, prefix=".newscomm-") as scratch:
        opus, draft = Path(scratch, "whole.opus"), Path(scratch, "summary.opus")
        try:
            with progress_bar(file.name) as progress:
                whole = prepare(file, opus, progress=progress)
        except AudioError as error:
            raise NewsCommError(f"{file}: {error}") from None
        if not (passages := choose_passages(whole)):
            is_short = whole.duration_s < SHORTEST_WHOLE_S
            cause = f"is shorter than {clock(SHORTEST_WHOLE_S)}" if is_short else "has too little speech"
            raise NewsCommError(f"{file} {cause}, so it has no summary")
        summary = splice(opus, whole, passages, draft)
        move_safely(draft, out)
    print(f"{out}: {clock(summary.duration_s)} of {clock(whole.duration_s)}, in {len(passages)} passages")
    for start_s, end_s in passages:
        print(f"  {clock(start_s):>9}  {end_s - start_s:.0f} s")
