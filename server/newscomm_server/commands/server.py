"""`newscomm server ...`"""

import argparse
import signal
import sys

from newscomm_server.commands.opening import open_library
from newscomm_server.home import Home
from newscomm_server.library.database import Library
from newscomm_server.library.listing import list_files
from newscomm_server.library.sources import all_sources, find_source, set_source
from newscomm_server.manager import boxes
from newscomm_server.manager.outbox import lay_out
from newscomm_shared.cli import add_command, clock, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    add_command(commands, "init", init, side="server")
    add_command(commands, "add-box", add_box, side="server").add_argument("name", help="such as: car")
    add_command(commands, "run", run, side="server")
    add_command(commands, "scan", scan, side="server")
    listing = add_command(commands, "list", list_, side="server")
    listing.add_argument("--json", action="store_true", help="print one JSON object a line")
    add_command(commands, "sources", sources, side="server")
    setting = add_command(commands, "source", source, side="server")
    setting.add_argument("name")
    setting.add_argument("--speed", type=float, help="0.8 to 2.5")
    setting.add_argument("--shorten-pauses", action=argparse.BooleanOptionalAction)


def init(args: argparse.Namespace) -> None:
    """make the library and its watch folders"""
    home = Home(args.home)
    home.create()
    with Library(home, create=True):
        print(f"Drop audio into {home.incoming}: radio/, podcasts/ or books/, a subfolder per programme.")


def add_box(args: argparse.Namespace) -> None:
    """make the exchange folder of a box"""
    with open_library(args) as library:
        folder = boxes.add_box(library, args.name)
        lay_out(library, args.name)
    print(f"Box {args.name} syncs with {folder}")


def run(args: argparse.Namespace) -> None:
    """watch the folders and keep every box filled, until stopped"""
    from newscomm_server import daemon

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with open_library(args) as library:
        daemon.run(library, started=lambda: print(f"Watching {library.home.incoming}", flush=True))


def scan(args: argparse.Namespace) -> None:
    """do one pass of the daemon's work, then exit"""
    from newscomm_server import daemon

    with open_library(args) as library:
        daemon.scan(library)


def list_(args: argparse.Namespace) -> None:
    """show each file seen, and what became of it"""
    with open_library(args) as library:
        files = list_files(library)
    for file in files:
        if args.json:
            print_json(**file._asdict())
        else:
            length = clock(file.duration_s) if file.duration_s else ""
            note = f" ({file.reason})" if file.reason else ""
            print(f"{file.state:8}{length:>8}  {file.source}: {file.title}{note}")
    if not files and not args.json:
        print(f"Nothing yet. Drop audio into {library.home.incoming}")


def sources(args: argparse.Namespace) -> None:
    """list the sources and their settings"""
    with open_library(args) as library:
        for one in all_sources(library):
            print(
                f"{one['name']}: {one['kind']}, {one['speed']:g}x{', short pauses' * one['shorten_pauses']}"
            )


def source(args: argparse.Namespace) -> None:
    """change how a source plays"""
    with open_library(args) as library:
        found = find_source(library, args.name)
        set_source(library, found["id"], speed=args.speed, shorten_pauses=args.shorten_pauses)
        for box in boxes.box_names(library):
            lay_out(library, box)
