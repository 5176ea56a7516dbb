"""`newscomm server station ...`"""

import argparse
import sys
from datetime import datetime
from typing import TYPE_CHECKING

from newscomm_server.commands.connect import open_library
from newscomm_shared.cli import Subcommands, add_command, print_json

if TYPE_CHECKING:
    from newscomm_server.stations.lineup import Shown


def add_to(commands: Subcommands) -> None:
    summary = "record news from live radio streams"
    parser = commands.add_parser("station", help=summary, description=summary)
    station = parser.add_subparsers(required=True, metavar="COMMAND")
    adding = add_command(station, "add", add, side="server")
    adding.add_argument(
        "address", metavar="URL", help="a stream, .m3u, .pls or .m3u8; or - to read it from standard input"
    )
    adding.add_argument("--name", required=True, help="a station that has this name already is changed")
    adding.add_argument(
        "--at", required=True, metavar="WHEN", help="hourly, 'weekdays 07:00' or a cron line, in local time"
    )
    adding.add_argument(
        "--minutes", required=True, type=float, metavar="N", help="the bulletin's length; a margin is added"
    )
    showing = add_command(station, "list", list_, side="server")
    showing.add_argument("--json", action="store_true", help="print one JSON object a line")
    add_command(station, "remove", remove, side="server").add_argument("name")


def add(args: argparse.Namespace) -> None:
    """record a live stream at set times, or change a station"""
    from newscomm_server.delivery.status import is_running
    from newscomm_server.stations import lineup

    address = sys.stdin.readline() if args.address == "-" else args.address
    with open_library(args) as library:
        added = lineup.add(library, address, name=args.name, at=args.at, minutes=args.minutes)
        print(added.outcome, _line(added.station))
        if added.warning:
            print(added.warning, file=sys.stderr)
        if not is_running(library):
            print("It is recorded only while `newscomm server run` is running.")


def list_(args: argparse.Namespace) -> None:
    """show the stations, their next times, and any trouble with them"""
    from newscomm_server.stations.lineup import lineup

    with open_library(args) as library:
        found = lineup(library)
    for one in found:
        if args.json:
            print_json(**one._asdict())
        else:
            print(_line(one) + (f"\n  Problem: {one.trouble}" if one.trouble else ""))
    if not found and not args.json:
        print("No stations. Try: newscomm server station add URL --name NAME --at hourly --minutes 5")


def remove(args: argparse.Namespace) -> None:
    """stop recording a station, keeping its recordings"""
    from newscomm_server.stations import lineup

    with open_library(args) as library:
        print(f"Removed {lineup.remove(library, args.name)}. Its recordings stay.")


def _line(station: Shown) -> str:
    following = f"next on {datetime.fromtimestamp(station.next).astimezone():%a %d %b at %H:%M %Z}"
    now = "recording now; " * station.recording
    return f"{station.name}: {station.minutes:g} min from {station.host}, {station.at}; {now}{following}"
