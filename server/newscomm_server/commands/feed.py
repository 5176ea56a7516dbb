"""`newscomm feed`: preview a feed or an OPML file."""

import argparse
import hashlib
from datetime import UTC, datetime
from pathlib import Path

from newscomm_server.feeds import web
from newscomm_server.feeds.addresses import FeedError, host_of, typed
from newscomm_server.feeds.fetch import COMPRESSED, LIMIT_S, read_answer
from newscomm_server.feeds.markup import read_document
from newscomm_server.feeds.opml import is_opml, parse_opml
from newscomm_server.feeds.parse import Feed, parse_feed
from newscomm_server.feeds.streams import offering_a_station
from newscomm_server.home import Home
from newscomm_shared.cli import add_home, print_json
from newscomm_shared.times import clock


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("feed", metavar="FILE_OR_URL")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    add_home(parser, "server")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    if "://" in args.feed:
        address = typed(args.feed)
        access = web.Access(address, host_of(address), Home(args.home).settings.user_agent)
        with offering_a_station(address), web.get(address, access, COMPRESSED, limit_s=LIMIT_S) as answer:
            (content, charset), address = read_answer(answer), answer.address
    elif Path(args.feed).exists():
        content, charset, address = read_document(Path(args.feed)), "", ""
    else:
        raise FeedError("there is no such file; an address begins with https://")
    if not is_opml(content):
        _show(parse_feed(content, address, charset), as_json=args.json)
        return
    for outline in parse_opml(content, charset):
        if args.json:
            print_json(title=outline.title, host=host_of(outline.address))
        else:
            print(f"{outline.title} ({host_of(outline.address) or 'not a web address'})")


def _show(feed: Feed, *, as_json: bool) -> None:
    if not as_json:
        print(f"{feed.title or 'Untitled'}{', a serial' * feed.serial}; episodes: {len(feed.episodes)}")
    for episode in feed.episodes:
        date = "" if episode.published is None else datetime.fromtimestamp(episode.published, UTC).isoformat()
        if as_json:
            print_json(
                # A GUID is often an address, and so may be secret.
                id=hashlib.sha256((episode.guid or episode.address).encode()).hexdigest()[:16],
                source=feed.title,
                title=episode.title,
                published=date or None,
                duration_s=episode.duration_s,
                season=episode.season,
                number=episode.number,
                chapters=episode.chapters,
                host=host_of(episode.address),
            )
        else:
            print(
                f"{date[:10]:10}{clock(episode.duration_s) if episode.duration_s else '':>9}  {episode.title}"
            )
