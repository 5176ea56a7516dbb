"""`newscomm server notes`, `note-lists` and `move-note`"""

import argparse

from newscomm_server.commands.connect import open_library
from newscomm_shared.cli import Subcommands, add_command, print_json
from newscomm_shared.errors import NewsCommError
from newscomm_shared.times import clock

SHORT_ID = 8


def add_to(commands: Subcommands) -> None:
    parser = add_command(commands, "notes", notes, side="server")
    parser.add_argument("--list", metavar="NAME", help="only those in this list")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")

    parser = add_command(commands, "note-lists", lists, side="server")
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--add", metavar="NAME", help="such as: shopping")
    change.add_argument("--rename", nargs=2, metavar=("OLD", "NEW"))
    change.add_argument("--remove", metavar="NAME", help="its notes stay, in no list")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")

    parser = add_command(commands, "move-note", move_note, side="server")
    parser.add_argument("note", help="its id, as `notes` prints it")
    parser.add_argument("list", help='the name of a list, or "" for none')


def notes(args: argparse.Namespace) -> None:
    """show the voice notes from the boxes by list, newest first"""
    from newscomm_server.delivery.notes import list_named
    from newscomm_server.library.note_lists import all_lists
    from newscomm_server.library.notes import audio_of, list_notes

    with open_library(args) as library:
        only = None if args.list is None else list_named(library, args.list)
        found = list_notes(library, list_id=only.id if only else None)
        if args.json:
            shown = ("id", "box", "source", "title", "position_s", "text")
            for note in found:
                fields = {name: getattr(note, name) for name in shown}
                print_json(**fields, list=note.list_name, file=str(audio_of(library, note.id)))
            return
        names = [one.name for one in ([only] if only else all_lists(library))]
    if not (found or names):
        print('No notes yet. On a box with a microphone, press talk and say "take a note".')
    for name in [*names, None]:
        group = [note for note in found if note.list_name == name]
        if name or (names and group):
            print(f"{name or 'In no list'}:{'' if group else ' no notes'}")
        for note in group:
            lead = f"  {note.id[:SHORT_ID]}  " if names else ""
            place = f", at {clock(note.position_s)} of {note.title}" if note.title else ""
            print(f"{lead}{note.box}{place}: {note.text or '(no transcript)'}")


def lists(args: argparse.Namespace) -> None:
    """show the lists that notes go in, or add, rename or remove one"""
    from newscomm_server.delivery.notes import add_list, list_named, rename_list
    from newscomm_server.library.note_lists import all_lists, remove_list

    with open_library(args) as library:
        if args.add is not None:
            add_list(library, args.add)
        elif args.rename:
            rename_list(library, list_named(library, args.rename[0]), args.rename[1])
        elif args.remove is not None:
            remove_list(library, list_named(library, args.remove).id)
        found = all_lists(library)
    if not (found or args.json):
        print("There are no lists. Make one with: newscomm server note-lists --add shopping")
    for one in found:
        if args.json:
            print_json(name=one.name, notes=one.size)
        else:
            print(f'{one.name}: {one.size} note{"s" * (one.size != 1)}. Say "add to {one.name}".')


def move_note(args: argparse.Namespace) -> None:
    """put a voice note in another list"""
    from newscomm_server.delivery.notes import list_named
    from newscomm_server.library import notes as stored

    with open_library(args) as library, library.transaction():
        target = list_named(library, args.list) if args.list else None
        ids = [one.id for one in stored.list_notes(library) if args.note in (one.id, one.id[:SHORT_ID])]
        if len(ids) != 1:
            raise NewsCommError(f"{args.note!r} is not the id of one note; see `newscomm server notes`")
        stored.move_note(library, ids[0], target.id if target else "")
    print(f"The note is in {target.name if target else 'no list'}.")
