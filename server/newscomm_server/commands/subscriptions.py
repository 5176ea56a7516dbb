"""`newscomm server feed ...`"""

import argparse
import os
import shlex
import sys
from pathlib import Path
from typing import get_args

from newscomm_server.commands import catalogue
from newscomm_server.commands.choices import lay_out_all
from newscomm_server.commands.connect import open_library
from newscomm_server.settings import SourceKind
from newscomm_shared.cli import Subcommands, add_command, print_json


def add_to(commands: Subcommands) -> None:
    summary = "subscribe to podcast feeds"
    parser = commands.add_parser("feed", help=summary, description=summary)
    feed = parser.add_subparsers(required=True, metavar="COMMAND")
    adding = add_command(feed, "add", add, side="server")
    adding.add_argument("address", help="or - to read a private one from standard input")
    adding.add_argument(
        "--kind", choices=get_args(SourceKind), help="news: only the latest matters; book: start at the first"
    )
    adding.add_argument("--name", help="instead of the feed's title")
    showing = add_command(feed, "list", list_, side="server")
    showing.add_argument("--json", action="store_true", help="print one JSON object a line")
    catalogue.add_to(feed)
    removing = add_command(feed, "remove", remove, side="server")
    removing.add_argument("name")
    removing.add_argument("--off-boxes", action="store_true", help="take its waiting episodes off the boxes")
    add_command(feed, "import", import_, side="server").add_argument("file", type=Path)
    exporting = add_command(feed, "export", export, side="server")
    exporting.add_argument("file", type=Path, nargs="?", help="default: standard output")


def add(args: argparse.Namespace) -> None:
    """subscribe to a feed"""
    from newscomm_server.feeds import subscriptions

    address = sys.stdin.readline() if args.address == "-" else args.address
    with open_library(args) as library:
        added = subscriptions.subscribe(library, address, kind=args.kind, name=args.name)
    print(f"Subscribed to {added.name} ({added.kind}). `newscomm server list` shows its episodes.")


def list_(args: argparse.Namespace) -> None:
    """show the subscriptions, and any trouble with them"""
    from newscomm_server.feeds import subscriptions

    with open_library(args) as library:
        found = subscriptions.subscriptions(library)
    for one in found:
        if args.json:
            print_json(**one._asdict())
        else:
            remark = one.trouble or ("" if one.polled else "not fetched yet")
            print(f"{one.name}: {one.kind}, from {one.host}" + (f" ({remark})" if remark else ""))
    if not found and not args.json:
        print("No subscriptions. Try: newscomm server feed add ADDRESS")


def remove(args: argparse.Namespace) -> None:
    """unsubscribe, keeping the recordings"""
    from newscomm_server.delivery import series
    from newscomm_server.feeds import subscriptions
    from newscomm_server.library.feeds import find_feed
    from newscomm_server.library.sources import find_source

    with open_library(args) as library:
        source = find_source(library, args.name)
        if find_feed(library, source).address or not args.off_boxes:
            print(f"Unsubscribed from {subscriptions.unsubscribe(library, args.name)}. Its recordings stay.")
        if args.off_boxes:
            count = series.take_off_boxes(library, source.id)
            lay_out_all(library)
            print(f"Waiting episodes that leave the boxes at their next sync: {count}.")
        elif count := series.count_waiting(library, source.id):
            command = f"newscomm server feed remove {shlex.quote(args.name)} --off-boxes"
            print(f"Episodes still waiting on the boxes: {count}. To take them off: {command}")


def import_(args: argparse.Namespace) -> int:
    """subscribe to every feed in an OPML file"""
    from newscomm_server.feeds import subscriptions
    from newscomm_server.feeds.markup import read_document

    with open_library(args) as library:
        result = subscriptions.import_opml(library, read_document(args.file))
    for title, cause in result.refused:
        print(f"newscomm: skipped {title}: {cause}", file=sys.stderr)
    print(f"Added {len(result.added)}; already subscribed to {len(result.known)}.")
    return 1 if result.refused else 0


def export(args: argparse.Namespace) -> None:
    """write the subscriptions as OPML, with the secrets of private feeds"""
    from newscomm_server.feeds import subscriptions

    with open_library(args) as library:
        content = subscriptions.export_opml(library)
    if args.file:
        with args.file.open("wb") as file:
            if args.file.is_file():
                os.fchmod(file.fileno(), 0o600)
            file.write(content)
    else:
        sys.stdout.buffer.write(content)
    print(
        "This holds whole addresses, with any private feed's secrets. Keep it to yourself.", file=sys.stderr
    )
