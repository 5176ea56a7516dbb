"""`newscomm stories`: the stories in audio or captions, and which of them tell of the same event."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from newscomm_server.commands.analyze import add_story_arguments, add_threads_argument, print_failure
from newscomm_shared.cli import print_json
from newscomm_shared.errors import FormatError
from newscomm_shared.structure import Story
from newscomm_shared.times import clock

if TYPE_CHECKING:
    from newscomm_server.stories.events import Gist


class Told(NamedTuple):
    stories: tuple[Story, ...]
    gists: list[Gist]
    duration_s: float


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="audio, video, WebVTT or SRT; oldest first")
    add_story_arguments(parser)
    add_threads_argument(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object a file")
    parser.set_defaults(run=run, method="fast")


def run(args: argparse.Namespace) -> int:
    from newscomm_server.audio.decode import AudioError
    from newscomm_server.models import ModelError
    from newscomm_server.stories.retellings import Retellings

    earlier = Retellings()
    read = 0
    for name in args.files:
        try:
            told = tell(Path(name), args)
        except (AudioError, FormatError, ModelError, OSError) as error:
            print_failure(name, error, as_json=args.json)
            continue
        same_as = earlier.add(name, [one.start_s for one in told.stories], told.gists)
        stories = list(zip(told.stories, same_as, strict=True))
        if args.json:
            fields = [
                {"start_s": one.start_s, "headline": one.headline, "same_as": same} for one, same in stories
            ]
            print_json(file=name, stories=fields)
        else:
            print("\n" * bool(read) + "\n".join([name, *_lines(stories)]), flush=True)
        read += 1
    return int(read < len(args.files))


def tell(path: Path, args: argparse.Namespace) -> Told:
    from newscomm_server.commands.progress import progress_bar
    from newscomm_server.stories import events, telling
    from newscomm_server.words.captions import is_captions, load_captions

    with progress_bar(path.name) as progress:
        if is_captions(path):
            sentences = load_captions(path)
            meanings = telling.read(sentences, progress)
            stories = telling.stories_in_text(sentences, meanings, args.kind)
            duration_s = max((one.end_s for one in sentences), default=0)
        else:
            from newscomm_server.stories.hearing import hear

            structure, sentences, meanings = hear(
                path, args.kind, size=args.model, method=args.method, threads=args.threads, progress=progress
            )
            stories, duration_s = structure.stories, structure.duration_s
    return Told(
        stories, events.gists(stories, sentences, meanings) if meanings and stories else [], duration_s
    )


def _lines(stories: list[tuple[Story, list[tuple[str, float]]]]) -> list[str]:
    lines = []
    for story, same_as in stories:
        lines.append(f"  {clock(story.start_s):>9}  {story.headline}")
        if same_as:
            others = [f"{name} at {clock(start_s)}" for name, start_s in same_as[-3:]]
            lines.append(
                f"{'':13}Also in {', '.join(others)}" + f" and {len(same_as) - 3} more" * (len(same_as) > 3)
            )
    return lines or ["  No words found"]
