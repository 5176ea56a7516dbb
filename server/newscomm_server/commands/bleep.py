"""`newscomm bleep`: a copy of a file with words bleeped."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from newscomm_server.commands import find
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import move_safely
from newscomm_shared.structure import Span


def configure(parser: argparse.ArgumentParser) -> None:
    find.add_arguments(parser)
    parser.add_argument("out", type=Path, metavar="OUT", help="a new file; its suffix gives its format")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from newscomm_server.words.bleeping import FORMATS, write_bleeped
    from newscomm_server.words.edges import covering

    out = args.out
    if out.suffix.lower() not in FORMATS:
        raise NewsCommError(f"{out} must end in one of {', '.join(FORMATS)}")
    if not out.parent.is_dir():
        raise NewsCommError(f"there is no folder {out.parent}")
    if out.exists():  # `newscomm bleep *.mp3` must not write over a recording.
        raise NewsCommError(f"{out} already exists; remove it, or choose another name")
    with TemporaryDirectory(dir=out.parent, prefix=".newscomm-") as scratch:
        found, duration_s = find.look(args)
        draft = Path(scratch, f"bleeped{out.suffix.lower()}")
        write_bleeped(args.file, covering([Span(one.start_s, one.end_s) for one in found], duration_s), draft)
        move_safely(draft, out)
    find.show(args, found)
    if not args.json:
        print(f"{out}: {len(found)} bleeped")
