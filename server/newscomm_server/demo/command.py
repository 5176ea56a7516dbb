"""`newscomm demo`"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from newscomm_server.demo import tour
from newscomm_shared.files import typed_path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--audio",
        type=lambda text: typed_path(text).resolve(),
        metavar="FOLDER",
        help="use your own audio, which is only read (default: three fictional programmes)",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    with TemporaryDirectory(prefix="newscomm-demo-") as folder:
        tour.run(Path(folder), args.audio)
