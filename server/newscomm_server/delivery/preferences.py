"""The admin's choices for one box."""

from collections.abc import Sequence

from newscomm_server.delivery import inbox
from newscomm_server.delivery.recovery import bring_back
from newscomm_server.delivery.word_lists import WordLists
from newscomm_server.feeds import selection
from newscomm_server.library import boxes, course, episodes, history, words_work
from newscomm_server.library.back_catalogue import Offer
from newscomm_server.library.candidates import in_the_credits
from newscomm_server.library.database import Library
from newscomm_server.library.media import under_repair
from newscomm_server.library.recordings import Recording, recording_by_id
from newscomm_server.words.matching import parse_words
from newscomm_shared.errors import NewsCommError

LARGEST_BUDGET_MB, MOST_HOURS = 2_000_000, 1000


def set_box(
    library: Library,
    box: str,
    *,
    favourites: Sequence[int] | None = None,
    budget_mb: int | None = None,
    hours_ahead: float | None = None,
    shared: bool | None = None,
    bleep_english: bool | None = None,
    bleep_words: str | None = None,
    interests: str | None = None,
) -> None:
    """Change the settings that are given. `favourites` are source ids, the best first.

    The words are lists as a person types them.
    """
    if budget_mb is not None and not 1 <= budget_mb <= LARGEST_BUDGET_MB:
        raise NewsCommError(f"the budget is {budget_mb} MB; use 1 to {LARGEST_BUDGET_MB}")
    if hours_ahead is not None and not 0 <= hours_ahead <= MOST_HOURS:
        raise NewsCommError(f"the hours ahead are {hours_ahead:g}; use 0 to {MOST_HOURS}")
    bleeps, topics = (None if text is None else parse_words(text) for text in (bleep_words, interests))
    if (bleep_english or bleeps or topics) and not library.home.settings.whisper:
        raise NewsCommError(
            f"bleeps and interests need transcripts, which {library.home.settings_file} turns off"
        )
    with library.change():
        chosen = boxes.Preferences(budget_mb, hours_ahead, shared, bleep_english, bleeps, topics)
        before = WordLists.of(boxes.find_box(library, box))
        boxes.save_preferences(library, box, chosen)
        if WordLists.of(boxes.find_box(library, box)) != before:
            words_work.stop_hurrying(library)
        if favourites is not None:
            boxes.set_favourites(library, box, favourites)


def fetch(library: Library, offer: Offer) -> None:
    """Bring an episode into the library. The usual rules say whether it goes to a box."""
    with library.change():
        if recording := recording_by_id(library, offer.recording_id):
            _have_again(library, recording)
            course.take_up(library, recording.id)
        selection.ask_for(library, offer.episode_id)


def send(library: Library, box: str, part: Recording | Offer) -> None:
    """Put a recording on a box whatever the rules say. An episode that was never fetched goes once it is."""
    inbox.read(library, box)  # It may have been heard since the last scan.
    with library.change():
        if isinstance(part, Offer):
            episode = selection.ask_for(library, part.episode_id)
            if not (recording := recording_by_id(library, episode.recording_id)):
                episodes.send_once_fetched(library, episode.id, box)
                return
            part = recording
        _have_again(library, part)
        if cause := under_repair(library).get(part.id):
            raise NewsCommError(f"{part.title!r} cannot be sent: {cause}")
        _mark_sent(library, box, part)


def send_fetched(library: Library, episode_id: int, recording: Recording) -> None:
    """Keep the promises that `send` made. The episode may have proved to be an old recording, run again."""
    for box in episodes.take_sends(library, episode_id):
        if recording.removed:
            bring_back(library, recording.id)
        _mark_sent(library, box, recording)


def _have_again(library: Library, recording: Recording) -> None:
    if recording.removed and not bring_back(library, recording.id):
        raise NewsCommError(
            f"{recording.title!r} was removed, and its original is gone; drop it in, then send it again"
        )


def _mark_sent(library: Library, box: str, recording: Recording) -> None:
    """One that was heard or dropped is new again."""
    boxes.add_send(library, box, recording.id)
    for was in history.listenings(library, box, [recording.id]).values():
        if was.verdict != "none" or in_the_credits(was.position_s, recording):
            history.save_listening(library, box, recording.id, was.amending(verdict="none", position_s=0.0))
