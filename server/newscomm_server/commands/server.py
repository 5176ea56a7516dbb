"""`newscomm server ...`: running the server, and asking it what it is doing."""

import argparse
import signal
import sys
import time
from dataclasses import asdict

from newscomm_server.commands import (
    boxes,
    choices,
    fetch_models,
    notes,
    search,
    stations,
    subscriptions,
    upkeep,
)
from newscomm_server.commands.connect import open_library
from newscomm_server.home import Home
from newscomm_server.library.database import RESTORE, Library
from newscomm_server.titles import plain_text
from newscomm_shared.cli import add_command, print_json
from newscomm_shared.times import clock


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, command in (("init", init), ("run", run)):
        add_command(commands, name, command, side="server")
    add_command(commands, "scan", scan, side="server").add_argument(
        "--all", action="store_true", help="also find the words and stories of podcasts and books"
    )
    for name, command in (("status", status), ("list", list_)):
        add_command(commands, name, command, side="server").add_argument(
            "--json", action="store_true", help="print one JSON object a line"
        )
    explaining = add_command(commands, "why", why, side="server")
    explaining.add_argument("what", nargs="+", metavar="FILE_OR_TITLE")
    explaining.add_argument("--box", help="ask about this box only")
    for module in (boxes, choices, notes, search, stations, subscriptions, upkeep, fetch_models):
        module.add_to(commands)


def init(args: argparse.Namespace) -> None:
    """make the library and its watch folders"""
    home = Home(args.home)
    home.create()
    if not home.database.exists() and any(home.media.iterdir()):
        print(f"{home.media} is from a library that is lost, and is left alone. To have it back, {RESTORE}.")
    with Library(home, create=True):
        print(f"Drop audio into {home.incoming}: radio/, podcasts/ or books/, a subfolder per programme.")


def run(args: argparse.Namespace) -> None:
    """watch the folders and feeds and keep every box filled, until stopped"""
    from newscomm_server import daemon

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with open_library(args) as library:
        watching = f"Watching {library.home.incoming}. The console is at"
        daemon.run(library, started=lambda address: print(watching, address, flush=True))


def scan(args: argparse.Namespace) -> None:
    """do one pass of the daemon's work, then exit"""
    from newscomm_server import daemon

    with open_library(args) as library:
        daemon.scan(library, everything=args.all)


def list_(args: argparse.Namespace) -> None:
    """show each file and episode seen, and what became of it"""
    from newscomm_server.library.listing import list_captures, list_episodes, list_files

    with open_library(args) as library:
        files = [*list_files(library), *list_episodes(library), *list_captures(library)]
    for file in files:
        if args.json:
            print_json(**file._asdict())
        else:
            length = clock(file.duration_s) if file.duration_s else ""
            cause = f" ({file.reason})" if file.reason else ""
            print(f"{file.state:8}{length:>8}  {file.source}: {file.title}{cause}")
    if not files and not args.json:
        print(f"Nothing yet. Drop audio into {library.home.incoming}")


def status(args: argparse.Namespace) -> None:
    """show the queue, each box's last sync and space, and sources gone quiet"""
    from newscomm_server.delivery.status import status
    from newscomm_shared.times import ago

    with open_library(args) as library:
        now, limit_gb = status(library), library.home.settings.library_gb
    if args.json:
        rows = {name: [one._asdict() for one in getattr(now, name)] for name in ("work", "stations")}
        return print_json(**asdict(now) | rows)
    print(f"Server: {'running' if now.running else 'not running; start it with `newscomm server run`'}")
    if now.disk_full:
        print("  Problem: its disk is full, so nothing new comes in; make room")
    print(f"Library: {now.recordings} recordings, {now.stored_bytes / 1e9:.2f} of {limit_gb:g} GB")
    print(f"Queue: {now.waiting} waiting, {now.failed} failed")
    for job in now.work:
        how = f"{job.doing}, {job.progress:.0%}" if job.state == "working" else f"{job.state}: {job.reason}"
        print(f"  {job.name} ({how})")
    for station in (one for one in now.stations if one.recording and now.running):
        print(f"  {station.name} (recording)")
    for box in now.boxes:
        synced = f"synced {ago(time.time() - box.synced)}" if box.synced else "never synced"
        plan = f"{box.planned} recordings, {box.hours:.1f} hours, {box.to_fetch} to fetch"
        print(f"Box {box.name}: {synced}; {plan}")
        card = f", {box.free_bytes / 1e6:.0f} MB free on the card" if box.free_bytes is not None else ""
        print(f"  {box.planned_bytes / 1e6:.0f} of {box.budget_mb} MB{card}")
        if box.held_back:
            print(f"  {box.held_back}")
        if box.problem:
            print(f"  Problem: {plain_text(box.problem)}")
    for source, cause in now.quiet:
        print(f"Quiet: {source} ({cause})")
    return None


def why(args: argparse.Namespace) -> None:
    """say why a recording is, or is not, on each box"""
    from newscomm_server.delivery.why import why
    from newscomm_server.library.boxes import all_boxes, find_box

    with open_library(args) as library:
        asked = [find_box(library, args.box)] if args.box else all_boxes(library)
        print(*why(library, " ".join(args.what), asked), sep="\n")
