"""`newscomm server search` and `newscomm server transcript`"""

import argparse
import sys

from newscomm_server.commands.connect import open_library
from newscomm_shared.cli import Subcommands, add_command, print_json
from newscomm_shared.errors import NewsCommError
from newscomm_shared.times import clock


def add_to(commands: Subcommands) -> None:
    searching = add_command(commands, "search", search, side="server")
    searching.add_argument("words", nargs="+", metavar="WORD", help="a quoted argument is a phrase")
    searching.add_argument("--limit", type=int, default=50, help="the most sentences to show (default: 50)")
    searching.add_argument("--json", action="store_true", help="print one JSON object a line")
    showing = add_command(commands, "transcript", transcript, side="server")
    showing.add_argument("what", nargs="+", metavar="FILE_OR_TITLE")
    showing.add_argument("--vtt", action="store_true", help="print WebVTT")


def search(args: argparse.Namespace) -> None:
    """find the sentences in which words are said"""
    from newscomm_server.library import transcripts
    from newscomm_server.library.search import search as search_transcripts

    if not 0 < args.limit <= 100_000:
        raise NewsCommError(f"--limit is {args.limit}; use 1 to 100000")
    wanted = " ".join(f'"{word}"' if " " in word and '"' not in word else word for word in args.words)
    with open_library(args) as library:
        hits, caveat = search_transcripts(library, wanted, args.limit + 1), transcripts.outstanding(library)
    previous = previous_headline = None
    for recording_id, source, title, start_s, speaker, parts, headline in hits[: args.limit]:
        text = "".join(parts)
        if args.json:
            print_json(
                id=recording_id,
                source=source,
                title=title,
                start_s=start_s,
                speaker=speaker,
                text=text,
                headline=headline,
            )
            continue
        if recording_id != previous:
            print(f"{source}: {title} ({recording_id})")
        if headline and (recording_id != previous or headline != previous_headline):
            print(f"  Story: {' '.join(headline.split())}")
        print(f"{clock(start_s):>9}  {text}")
        previous, previous_headline = recording_id, headline
    if not hits:
        print("No sentence has all of these words.", file=sys.stderr)
    if len(hits) > args.limit:
        print("There are more; raise --limit to see them.", file=sys.stderr)
    if caveat:
        print(caveat, file=sys.stderr)


def transcript(args: argparse.Namespace) -> None:
    """show what is said in a recording, and by whom"""
    from newscomm_server.library import transcripts
    from newscomm_server.library.finding import find_recording
    from newscomm_server.words.transcript import speaker_name, webvtt

    with open_library(args) as library:
        recording = find_recording(library, " ".join(args.what))
        if not transcripts.has_transcript(library, recording.id):
            caveat = "It was removed." if recording.removed else transcripts.outstanding(library)
            raise NewsCommError(f"{recording.title} is not transcribed. {caveat}")
        sentences = transcripts.sentences_of(library, recording.id)
    if args.vtt:
        print(webvtt(sentences), end="")
        return
    for start_s, _, speaker, text in sentences:
        print(f"{clock(start_s):>8}  {speaker_name(speaker)}: {text}")
