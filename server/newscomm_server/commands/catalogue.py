"""`newscomm server feed episodes` and `fetch`: a feed's back catalogue."""

import argparse
import textwrap
from datetime import date

from newscomm_server.commands.connect import open_library
from newscomm_server.library.back_catalogue import Offer, browse, find_offer
from newscomm_server.library.feeds import find_feed
from newscomm_server.library.sources import find_source
from newscomm_shared.cli import Subcommands, add_command, print_json
from newscomm_shared.times import clock


def add_to(feed: Subcommands) -> None:
    parser = add_command(feed, "episodes", episodes, side="server")
    parser.add_argument("name")
    parser.add_argument("words", nargs="*", help="only those with these in their title or show notes")
    parser.add_argument("--notes", action="store_true", help="print the show notes too")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser = add_command(feed, "fetch", fetch, side="server")
    parser.add_argument("name")
    parser.add_argument("words", nargs="+", help="of its title, or its id")


def episodes(args: argparse.Namespace) -> None:
    """list or search all of a feed's episodes, fetched or not"""
    wanted = " ".join(args.words)
    with open_library(args) as library:
        feed = find_feed(library, find_source(library, args.name))
        found = browse(library, feed.id, wanted, oldest_first=True, notes=args.notes)
    if args.json:
        for one in found:
            fields = ("id", "title", "published", "duration_s", "state", "reason", *["notes"] * args.notes)
            print_json(**{name: getattr(one, name) for name in fields})
    elif found:
        print("\n".join(map(_shown, found)))
    else:
        print(f"No episode of {feed.name} has all of these words." if wanted else "It lists no episodes yet.")


def _shown(one: Offer) -> str:
    day = date.fromtimestamp(one.published).isoformat() if one.published else ""
    line = f"{one.id:<13} {day:<10} {clock(one.duration_s) if one.duration_s else '':>8}  {one.state:<9}"
    line += f"  {one.title}" + (f" ({one.reason})" if one.reason else "")
    return f"{line}\n{textwrap.indent(one.notes, '    ')}\n" if one.notes else line


def fetch(args: argparse.Namespace) -> None:
    """download one episode of a feed, however old"""
    from newscomm_server.delivery import preferences

    with open_library(args) as library:
        source = find_source(library, args.name)
        find_feed(library, source)
        offer = find_offer(library, source, " ".join(args.words))
        preferences.fetch(library, offer)
    if offer.state == "ready":
        print(f"{offer.title!r} is already in the library.")
    else:
        print(f"{offer.title!r} will be fetched. `newscomm server send {offer.id}` puts it on a box.")
