"""A day's stories across all sources, by event."""

from datetime import date, datetime, time, timedelta

from flask import Blueprint, render_template, request

from newscomm_server.library.browsing import links_among, stories_around
from newscomm_server.library.recordings import count_playable
from newscomm_server.library.stories import stories_between
from newscomm_server.web.events import events_of
from newscomm_server.web.helpers import PAGE, library, page_start
from newscomm_shared.errors import NewsCommError

pages = Blueprint("today", __name__)
MOST_TELLINGS = 6


@pages.app_template_filter()
def day_name(day: date) -> str:
    names = {0: "Today", 1: "Yesterday"}
    return names.get((date.today() - day).days, f"{day:%A} {day.day} {day:%B %Y}")


@pages.app_template_filter()
def time_of_day(when: float) -> str:
    return f"{datetime.fromtimestamp(when):%H:%M}"


@pages.get("/today")
def show() -> str:
    """With `story`, show only its event, with every telling. Ids change, so an unknown one shows the day."""
    try:
        day = date.fromisoformat(request.args.get("day") or date.today().isoformat())
        period = [datetime.combine(day + timedelta(days), time()).timestamp() for days in (0, 1)]
    except ValueError, OverflowError:
        raise NewsCommError("day must be a date, such as 2027-01-31") from None
    stories = stories_between(library(), *period)
    earlier, later = (when and date.fromtimestamp(when) for when in stories_around(library(), *period))
    events = events_of(stories, links_among(library(), [story.id for story in stories]))
    wanted = request.args.get("story", type=int)
    only = [event for event in events if any(story.id == wanted for story in event)]
    return render_template(
        "today.html",
        day=day,
        earlier=earlier,
        later=later,
        stories=stories,
        events=only or events,
        most_tellings=None if only else MOST_TELLINGS,
        has_recordings=bool(stories or count_playable(library())),
        transcribing=bool(library().home.settings.whisper),
        start=page_start(),
        size=PAGE,
    )
