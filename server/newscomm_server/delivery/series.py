"""The admin's choices about a whole series: its settings, where it goes on from, and giving it up."""

from typing import Any

from newscomm_server.delivery import inbox
from newscomm_server.delivery.recovery import bring_back
from newscomm_server.feeds import selection
from newscomm_server.library import boxes, course, feeds, starts
from newscomm_server.library.back_catalogue import Offer
from newscomm_server.library.candidates import candidates
from newscomm_server.library.database import Library
from newscomm_server.library.recordings import Recording, recording_by_id
from newscomm_server.library.sources import FirstRule, Source, set_source
from newscomm_server.settings import SourceKind
from newscomm_shared.errors import NewsCommError


def change_source(
    library: Library,
    source: Source,
    *,
    kind: SourceKind | None = None,
    first: FirstRule | None = None,
    **others: Any,
) -> None:
    """Change the settings that are given, as `set_source` does, and then what its feed fetches."""
    is_reordered = first not in (None, source.first)
    with library.change():
        if (kind == "news" or is_reordered) and starts.start_of(library, source.id):
            clear_start(library, source)
        set_source(library, source.id, kind=kind, first=first if is_reordered else None, **others)
        if feed := feeds.feed_of(library, source.id):
            if kind:
                selection.follow_kind(library, feed, source.kind)
            if is_reordered:
                selection.choose(library, feeds.feed_by_id(library, feed.id))


def start_at(library: Library, source: Source, part: Offer | Recording) -> None:
    """Have every box go on in order from this part. It and all after it become unheard."""
    for box in boxes.box_names(library):
        inbox.read(library, box)  # They may have been heard since the last scan.
    with library.change():
        feed = feeds.feed_of(library, source.id)
        if source.kind == "news" and (not feed or feed.kind_chosen):
            raise NewsCommError(
                f"{source.name} is news, of which only the latest plays; make it a podcast or a book first"
            )
        recording = recording_by_id(library, part.recording_id) if isinstance(part, Offer) else part
        if recording and recording.removed and not bring_back(library, recording.id):
            raise NewsCommError(f"{part.title!r} was removed, and its file or feed no longer has it")
        if feed:
            set_source(library, source.id, kind="podcast" if source.kind == "news" else None)
            feeds.hold_kind(library, feed.id)
        if isinstance(part, Offer):
            starts.set_start(library, source.id, part.episode_id, None)
        else:
            starts.set_start(library, source.id, None, part.id)
        start = starts.start_of(library, source.id)
        assert start
        onward = course.from_start_on(library, source.id, start)
        course.reopen(library, onward)
        course.take_up_again(library, source.id, "unsubscribed")
        for box in boxes.box_names(library):
            starts.rewind(library, source.id, box, onward)
        if feed and start.episode_id:
            selection.retry(library, feed, start.episode_id)
            selection.choose_afresh(library, feed.id)


def clear_start(library: Library, source: Source) -> None:
    if not starts.start_of(library, source.id):
        raise NewsCommError(f"{source.name} has no start to clear")
    for box in boxes.box_names(library):
        inbox.read(library, box)
    with library.change():
        starts.clear_start(library, source.id)
        if feed := feeds.feed_of(library, source.id):
            selection.choose_afresh(library, feed.id)


def count_waiting(library: Library, source_id: int) -> int:
    """Count the recordings that some box has or is to get, and whose listener has not begun or kept them."""
    return len(
        {
            one.id
            for box in boxes.all_boxes(library)
            for one in candidates(library, box.name, source_id).get(source_id, ())
            if not one.waits and one.is_untouched and one.entry_ids & set(box.planned)
        }
    )


def take_off_boxes(library: Library, source_id: int) -> int:
    """Return how many were waiting. They stay in the library, and subscribing again brings them back."""
    for box in boxes.box_names(library):
        inbox.read(library, box)
    with library.change():
        count = count_waiting(library, source_id)
        for box in boxes.box_names(library):
            series = candidates(library, box, source_id).get(source_id, [])
            course.set_aside(library, [one.id for one in series], "unsubscribed")
            for one in series:
                if one.sent and one.is_untouched:
                    boxes.drop_send(library, box, one.id)
    return count
