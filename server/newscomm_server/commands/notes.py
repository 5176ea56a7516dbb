"""`newscomm server notes`"""

import argparse

from newscomm_server.commands.connect import open_library
from newscomm_shared.cli import Subcommands, add_command, print_json
from newscomm_shared.times import clock


def add_to(commands: Subcommands) -> None:
    parser = add_command(commands, "notes", notes, side="server")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def notes(args: argparse.Namespace) -> None:
    """list the voice notes from the boxes, newest first"""
    from newscomm_server.library.notes import audio_of, list_notes

    with open_library(args) as library:
        if not ((found := list_notes(library)) or args.json):
            print('No notes yet. On a box with a microphone, press talk and say "take a note".')
        for note in found:
            if args.json:
                shown = ("id", "box", "source", "title", "position_s", "text")
                print_json(
                    **{name: getattr(note, name) for name in shown}, file=str(audio_of(library, note.id))
                )
            else:
                place = f", at {clock(note.position_s)} of {note.title}" if note.title else ""
                print(f"{note.box}{place}: {note.text or '(no transcript)'}")
