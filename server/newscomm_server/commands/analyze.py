"""`newscomm analyze`: what the server would find in a file, without adding it to a library."""

import argparse
import sys
from pathlib import Path

from newscomm_shared.cli import print_json
from newscomm_shared.errors import NewsCommError
from newscomm_shared.structure import Structure


def configure(parser: argparse.ArgumentParser) -> None:
    add_analysis_arguments(parser)
    parser.add_argument(
        "--words",
        action=argparse.BooleanOptionalAction,
        help="find stories and headlines from the words, which is slower (default: unless --json or --rttm)",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON object a file")
    form.add_argument("--rttm", action="store_true", help="print speaker turns as RTTM")
    parser.add_argument(
        "--plot", type=_picture, metavar="PICTURE", help="also draw the timelines (.png, .svg or .pdf)"
    )
    parser.set_defaults(run=run)


def add_analysis_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="audio or video in any common format")
    parser.add_argument(
        "--method",
        choices=("fast", "vowel-net"),
        default="fast",
        help="fast is the server's and the default; vowel-net is the 1996 baseline",
    )
    add_story_arguments(parser)
    add_threads_argument(parser)


def add_story_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--kind", choices=("news", "podcast", "book"), default="news", help="of programme (default: news)")
    add("--model", choices=("tiny", "base", "small"), default="base", help="of Whisper (default: base)")


def add_threads_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=_count, metavar="N", help="cores to use (default: all)")


def run(args: argparse.Namespace) -> int:
    from newscomm_server.analysis import report
    from newscomm_server.analysis.scoring import rttm_lines
    from newscomm_server.audio.decode import AudioError

    if args.plot and len(args.files) > report.MOST_PLOTTED:
        raise NewsCommError(f"--plot draws at most {report.MOST_PLOTTED} files in one picture")
    if args.words is None:
        args.words = not (args.json or args.rttm)
    analysed: list[tuple[str, Structure]] = []
    for name in args.files:
        try:
            title, structure = analyze_with_progress(Path(name), args, stressed=args.words)
        except (AudioError, OSError) as error:
            print_failure(name, error, as_json=args.json)
            continue
        if args.json:
            print_json(file=name, title=title, **report.fields(structure))
        elif args.rttm:
            sys.stdout.writelines(f"{line}\n" for line in rttm_lines(Path(name).stem, structure.turns))
        else:
            print("\n" * bool(analysed) + report.summary(title, structure), flush=True)
        analysed.append((title, structure))
    if args.plot and analysed:
        from newscomm_server.analysis.plot import draw

        draw(analysed, args.plot)
    return int(len(analysed) < len(args.files))


def print_failure(name: str, error: Exception, *, as_json: bool) -> None:
    if as_json:
        print_json(file=name, error=str(error))
    else:
        print(f"newscomm: {name}: {error}", file=sys.stderr)


def analyze_with_progress(
    path: Path, args: argparse.Namespace, *, or_by_sound: bool = True, stressed: bool = False
) -> tuple[str, Structure]:
    from newscomm_server.analysis.prepare import analyze
    from newscomm_server.audio.decode import read_tags
    from newscomm_server.commands.progress import progress_bar
    from newscomm_server.models import ModelError
    from newscomm_server.titles import title_for
    from newscomm_server.words.transcript import Sentence

    title = title_for(path, read_tags(path).title)
    with progress_bar(title) as progress:
        structure, said, part = None, list[Sentence](), 0.9 if stressed else 1
        options = {"method": args.method, "threads": args.threads, "progress": lambda s: progress(part * s)}
        if args.words:
            from newscomm_server.stories.hearing import hear

            try:
                structure, said, _ = hear(path, args.kind, size=args.model, **options)
            except ModelError as error:
                if not or_by_sound:
                    raise
                print(f"newscomm: stories go by the sound alone: {error}", file=sys.stderr)
                args.words = False
        structure = structure or analyze(path, **options)
        if stressed:
            from newscomm_server.stories.skimming import with_stressed

            structure = with_stressed(structure, path, args.kind, said, lambda s: progress(0.9 + s / 10))
    return title, structure


def _picture(text: str) -> Path:
    path = Path(text)
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise argparse.ArgumentTypeError(f"{text} must end in .png, .svg or .pdf")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {path.parent}")
    return path


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 1 up")
    return int(text)
