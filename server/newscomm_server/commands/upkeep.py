"""`newscomm server backup`, `restore` and `check`"""

import argparse
import sys

from newscomm_server.commands.connect import open_library
from newscomm_server.home import Home
from newscomm_server.library import media, notes
from newscomm_server.library.database import Library
from newscomm_shared.cli import Subcommands, add_command
from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import typed_path

MOST_NAMED = 20


def add_to(commands: Subcommands) -> None:
    add_command(commands, "backup", backup, side="server").add_argument(
        "folder", type=typed_path, help="a new folder, or an earlier backup"
    )
    add_command(commands, "restore", restore, side="server").add_argument(
        "folder", type=typed_path, help="the backup"
    )
    add_command(commands, "check", check, side="server")


def backup(args: argparse.Namespace) -> None:
    """copy the library, its settings and each box's history to a folder"""
    from newscomm_server.delivery import mending
    from newscomm_server.library.backup import back_up, copy_media

    folder = args.folder.absolute()
    with open_library(args) as library:
        copied = back_up(library, folder)
        mended = {file for file in copied.left_out if mending.is_usable(library, file, thorough=True)}
        count = copied.files + copy_media(mended, library.home, Home(folder)).files
        lacking = sorted(
            {name for file in copied.left_out - mended for name in media.names_of(library, file)}
        )
        lacking += [f"the voice note {name}" for name in notes.damaged_files(library)]
    print(f"Backed up to {args.folder}; {count} media files were new. Originals are not included.")
    for name in lacking[:MOST_NAMED]:
        print(f"Left out, as it is damaged or missing: {name}", file=sys.stderr)
    if lacking:
        print("Run `newscomm server check` to mend what it can, and back up again.", file=sys.stderr)


def restore(args: argparse.Namespace) -> None:
    """make the home from a backup, whatever state it is in"""
    from newscomm_server.delivery import checking
    from newscomm_server.delivery.dispatcher import deliver
    from newscomm_server.library.boxes import box_names
    from newscomm_server.library.restore import restore

    set_aside, salvaged = restore(Home(args.home), args.folder.absolute())
    print(f"Restored {args.home} from {args.folder}.")
    if set_aside:
        print(f"The database and settings that were there are in {set_aside}.")
    if salvaged:
        print(f"{salvaged} recordings that are newer than the backup were saved from it.")
    with open_library(args) as library:
        print(*checking.check(library), sep="\n")
        for name in box_names(library):
            deliver(library, name)
    print("Start the server. Each box tells it what has been heard since.")


def check(args: argparse.Namespace) -> None:
    """verify the database and every stored file, and mend what can be mended"""
    from newscomm_server.delivery import checking

    with open_library(args) as library:
        revision = library.revision
        for finding in checking.check(library):
            print(finding, flush=True)
        _finish_mending(library, revision)
        if lost := checking.losses(library):
            print(*lost, sep="\n")
            raise NewsCommError(f"{len(lost)} could not be mended; put back the originals, or remove them")


def _finish_mending(library: Library, revision: int) -> None:
    from newscomm_server import daemon
    from newscomm_server.delivery.status import is_running

    if is_running(library):
        if media.under_repair(library):
            print("The running server mends what it can; `newscomm server status` names the rest.")
    elif library.revision != revision or media.under_repair(library):
        daemon.scan(library)
