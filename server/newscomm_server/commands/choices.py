"""`newscomm server ...`: the admin's choices about sources, boxes and single recordings."""

import argparse
from typing import get_args

from newscomm_server.commands.connect import open_library
from newscomm_server.library import removal
from newscomm_server.library.boxes import box_names, favourites_of, find_box
from newscomm_server.library.database import Library
from newscomm_server.library.rhythm import plays_newest_first
from newscomm_server.library.sources import (
    FirstRule,
    RepeatRule,
    Source,
    SummaryRule,
    all_sources,
    find_source,
)
from newscomm_server.library.starts import start_of
from newscomm_server.settings import SourceKind
from newscomm_server.titles import plain_text
from newscomm_shared.cli import Subcommands, add_command
from newscomm_shared.errors import NewsCommError
from newscomm_shared.times import clock


def add_to(commands: Subcommands) -> None:
    parser = add_command(commands, "box", box, side="server")
    parser.add_argument("name", nargs="?", help="needed if there is more than one box")
    parser.add_argument("--favourites", nargs="*", metavar="SOURCE", help="the best first; none clears them")
    parser.add_argument("--budget-mb", type=int, help="the most that the box holds (at first 4000)")
    parser.add_argument("--hours-ahead", type=float, help="unheard audio to keep on it (at first 20)")
    parser.add_argument("--shared", action=argparse.BooleanOptionalAction, help="keep heard ones for a week")
    parser.add_argument("--bleep-english", action=argparse.BooleanOptionalAction, help="bleep swearing")
    parser.add_argument("--bleep-words", metavar="A,B", help="more words to bleep; '' clears them")
    parser.add_argument("--interests", metavar="A,B", help="words that raise a recording; '' clears them")

    add_command(commands, "sources", sources, side="server")
    parser = add_command(commands, "source", source, side="server")
    parser.add_argument("name")
    parser.add_argument("--kind", choices=get_args(SourceKind), help="of news, only the latest goes")
    parser.add_argument("--speed", type=float, help="0.8 to 2.5")
    parser.add_argument("--shorten-pauses", action=argparse.BooleanOptionalAction, help="trim long silences")
    parser.add_argument("--summaries", choices=get_args(SummaryRule), help="when a summary goes instead")
    parser.add_argument("--repeats", choices=get_args(RepeatRule), help="auto skips them, except in a book")
    parser.add_argument("--first", choices=get_args(FirstRule), help="auto plays the newest of daily news")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--start-at", nargs="+", metavar="WORDS", help="go on in order from this title or id")
    start.add_argument("--clear-start", action="store_true", help="undo --start-at")

    parser = add_command(commands, "send", send, side="server")
    parser.add_argument("what", nargs="+", metavar="FILE_OR_TITLE")
    parser.add_argument("--box", help="needed if there is more than one box")
    add_command(commands, "remove", remove, side="server").add_argument(
        "what", nargs="+", metavar="FILE_OR_TITLE"
    )


def lay_out_all(library: Library) -> None:
    """With many boxes this takes seconds, so it is left to the daemon if there is one."""
    from newscomm_server.delivery.dispatcher import deliver
    from newscomm_server.delivery.status import is_running

    for name in () if is_running(library) else box_names(library):
        deliver(library, name)


def box(args: argparse.Namespace) -> None:
    """show what a box should hold, and change its favourites, budget, bleeps and interests"""
    from newscomm_server.delivery import preferences
    from newscomm_server.delivery.dispatcher import deliver
    from newscomm_server.delivery.held_back import held_back
    from newscomm_server.delivery.links import link
    from newscomm_server.delivery.plan import plan
    from newscomm_server.delivery.status import is_running

    with open_library(args) as library:
        name = find_box(library, args.name).name
        favourites = args.favourites and [
            find_source(library, one, or_part=True).id for one in args.favourites
        ]
        changes = {
            option: getattr(args, option)
            for option in ("budget_mb", "hours_ahead", "shared", "bleep_english", "bleep_words", "interests")
        }
        preferences.set_box(library, name, favourites=favourites, **changes)
        deliver(library, name)
        chosen = plan(library, saved := find_box(library, name))
        linking = link(library, saved, chosen)
        liked = ", ".join(one.name for one in favourites_of(library, name)) or "none"
        if (held := held_back(library, saved)) and not is_running(library):
            held += " The checking starts with `newscomm server run` or `scan`."
    print(
        f"{name}: {chosen.size / 1e6:.0f} of {saved.budget_mb} MB, {saved.hours_ahead:g} hours ahead",
        end="",
    )
    print(f"{', shared' * saved.shared}. Favourites: {liked}")
    if chosen.word_lists.bleeps or chosen.word_lists.interests:
        interests = ", ".join(chosen.word_lists.interests) or "none"
        print(f"Bleeps {len(chosen.word_lists.bleeps)} words. Interests: {interests}")
    for pick in chosen.picks.values():
        title = f"{pick.source.name}: {pick.recording.title}{' (summary)' * pick.summary}"
        title += " (held back)" * (pick.recording.id in saved.unchecked)
        print(f"{clock(pick.duration_s):>9}  {title}")
    if (linked := linking.linked).picks:
        print(f"Recordings held only for links to stories: {len(linked.picks)}, {linked.size / 1e6:.0f} MB")
    for story, _, due in linking.followed:
        print(f"Follows {plain_text(story.headline)!r} ({story.source}): {len(due) or 'nothing'} new to hear")
    if held:
        print(held)


def sources(args: argparse.Namespace) -> None:
    """list the sources and their settings"""
    with open_library(args) as library:
        print(
            "\n".join(_settings_of(library, one) for one in all_sources(library))
            or "There are no sources yet."
        )


def _settings_of(library: Library, source: Source) -> str:
    order = ", oldest first" * (source.kind == "podcast" and source.first == "oldest")
    if plays_newest_first(library, source):
        order = ", newest first" + " (a guess)" * (source.first == "auto")
    cuts = ", short pauses" * source.shorten_pauses + ", skips repeats" * source.skips_repeats
    if start := start_of(library, source.id):
        order = f", in order from {start.title!r}" + " (yet to be fetched)" * (not start.recording_id)
    return f"{source.name}: {source.kind}{order}, {source.speed:g}x{cuts}, summaries {source.summaries}"


def source(args: argparse.Namespace) -> None:
    """show or change a source's kind, speed, order, start, or rules for summaries and repeats"""
    from newscomm_server.delivery import series
    from newscomm_server.library.back_catalogue import find_part

    if args.start_at and args.first in ("auto", "newest"):
        raise NewsCommError("--start-at goes on in order, so leave out --first")
    with open_library(args) as library:
        changes = {
            option: getattr(args, option)
            for option in ("kind", "speed", "shorten_pauses", "summaries", "repeats", "first")
        }
        source_id = f"#{find_source(library, args.name, or_part=True).id}"
        with library.change():  # A start that is refused changes nothing else either.
            if args.clear_start:
                series.clear_start(library, find_source(library, source_id))
            series.change_source(library, find_source(library, source_id), **changes)
            if args.start_at:
                chosen = find_source(library, source_id)
                series.start_at(library, chosen, find_part(library, chosen, " ".join(args.start_at)))
        lay_out_all(library)
        print(_settings_of(library, find_source(library, source_id)))
    if args.start_at:
        print("That part and all after it count as unheard. `--clear-start` undoes this.")


def send(args: argparse.Namespace) -> None:
    """put a recording on a box, even if it was heard, does not fit or was never fetched"""
    from newscomm_server.delivery import preferences
    from newscomm_server.delivery.dispatcher import deliver
    from newscomm_server.library.back_catalogue import Offer, find_anywhere

    with open_library(args) as library:
        name, found = (
            find_box(library, args.box).name,
            find_anywhere(library, " ".join(args.what)),
        )
        preferences.send(library, name, found)
        deliver(library, name)
    if isinstance(found, Offer):
        when = "once it is fetched"
    else:
        when = "once it is prepared again" if found.removed else "at its next sync"
    print(f"{found.title!r} goes to {name} {when}.")


def remove(args: argparse.Namespace) -> None:
    """take a recording out of the library and off every box; its original stays"""
    from newscomm_server.library.finding import find_recording

    with open_library(args) as library:
        found = find_recording(library, " ".join(args.what))
        removal.remove(library, found.id, "hand")
        lay_out_all(library)
    print(f"Removed {found.title!r}. `newscomm server send {found.id}` brings it back from its original.")
