"""`newscomm bleep`: a copy of a file with words bleeped."""

import argparse
from pathlib import Path

from newscomm_server.commands import find
from newscomm_server.commands.output import new_file
from newscomm_shared.structure import Span


def configure(parser: argparse.ArgumentParser) -> None:
    find.add_arguments(parser)
    parser.add_argument("out", type=Path, metavar="OUT", help="a new file; its suffix gives its format")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from newscomm_server.words.bleeping import FORMATS, write_bleeped
    from newscomm_server.words.edges import covering

    with new_file(args.out, FORMATS) as draft:
        found, duration_s = find.look(args)
        write_bleeped(args.file, covering([Span(one.start_s, one.end_s) for one in found], duration_s), draft)
    find.show(args, found)
    if not args.json:
        print(f"{args.out}: {len(found)} bleeped")
