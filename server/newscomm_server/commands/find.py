"""`newscomm find`: where words are said in a file."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from newscomm_server.words.matching import english_list, parse_words
from newscomm_shared.cli import print_json
from newscomm_shared.errors import NewsCommError
from newscomm_shared.times import clock

if TYPE_CHECKING:
    from newscomm_server.words.transcript import Occurrence


def configure(parser: argparse.ArgumentParser) -> None:
    add_arguments(parser)
    parser.set_defaults(run=run)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="audio or video in any common format")
    add("--words", action="append", default=[], metavar="A,B", help="words or phrases, with commas between")
    add("--english-list", action="store_true", help="the ready list of English swearing and slurs")
    add("--exact", action="store_true", help="leave out inflections such as plurals")
    add("--like", nargs="+", type=Path, default=[], metavar="EXAMPLE", help="clips of one word or sound")
    add(
        "--threshold",
        type=float,
        default=0.5,
        help="for --like, from 0 to 1; lower finds more (default: 0.5)",
    )
    add("--language", help="a code such as de (default: it is detected)")
    add("--model", choices=("tiny", "base", "small"), default="base", help="of Whisper (default: base)")
    add("--json", action="store_true", help="print one JSON object a line")


def run(args: argparse.Namespace) -> None:
    show(args, look(args)[0])


def look(args: argparse.Namespace) -> tuple[list[Occurrence], float]:
    """Return what the arguments ask for, in order, and the file's length."""
    words = parse_words("\n".join(args.words)) + english_list() * args.english_list
    if not (words or args.like):
        raise NewsCommError("say what to look for, with --words, --english-list or --like")
    if not 0 < args.threshold < 1:
        raise NewsCommError(f"--threshold is {args.threshold:g}; use more than 0 and less than 1")

    from newscomm_server.commands.progress import progress_bar
    from newscomm_server.words import by_example, sound

    examples, found = [], []
    for path in args.like:
        with _blaming(path), sound.levelled(path) as tape:
            examples.append(by_example.example(tape))
    with _blaming(args.file), sound.levelled(args.file) as tape:
        if examples:
            found += by_example.scan(tape, examples, args.like[0].stem, args.threshold)
        if words:
            from newscomm_server.analysis.prepare import analyze_tape
            from newscomm_server.words import spotting

            with progress_bar(args.file.name) as progress:
                said = spotting.listen(
                    tape, analyze_tape(tape), size=args.model, language=args.language, progress=progress
                )
            found += spotting.spot(sound.on_tape(tape), said, words, inflected=not args.exact)
        return sorted(found), tape.duration_s


def show(args: argparse.Namespace, found: list[Occurrence]) -> None:
    for start_s, end_s, word, heard in found:
        if args.json:
            print_json(word=word, start_s=start_s, end_s=end_s, heard=heard)
        else:
            print(f"{clock(start_s):>8}.{int(start_s * 10) % 10}  {end_s - start_s:.2f} s  {heard or word}")
    if not found:
        print("Nothing was found.", file=sys.stderr)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    from newscomm_server.audio.decode import AudioError

    try:
        yield
    except AudioError as error:
        raise NewsCommError(f"{path}: {error}") from None
