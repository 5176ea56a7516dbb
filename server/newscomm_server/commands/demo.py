"""`newscomm demo`"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from newscomm_server.demo import tour


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--audio",
        type=lambda text: Path(text).expanduser().resolve(),
        metavar="FOLDER",
        help="use your own audio, which is only read (default: three fictional programmes)",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    with TemporaryDirectory(prefix="newscomm-demo-") as folder:
        tour.run(Path(folder), args.audio)
