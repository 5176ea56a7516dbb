"""What each feed lists, or once listed."""

import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from newscomm_server.library.database import Library, columns
from newscomm_server.library.naming import folded
from newscomm_shared.structure import Chapter

# As one of a feed's newest; as the next in a series' order; or because the admin asked for this one.
WantedFor = Literal["feed", "order", "admin"]


class StoredEpisode(NamedTuple):
    id: int  # 0 until it is saved.
    feed_id: int
    guid: str
    address: str
    title: str
    published: float | None
    seen: float
    name_key: str  # Sorts from first to last.
    chapters: list[Any]  # A start and a title for each.
    chapters_address: str
    fetched_chapters: list[Any]  # From that address. They win over the feed's, and no poll changes them.
    transcript_address: str
    recording_id: str | None
    listed: bool = True
    wanted: bool = False
    validator: str | None = None  # Of the part downloaded so far.
    duration_s: float | None = None  # As the feed gives it.
    wanted_for: WantedFor = "feed"

    @property
    def believed_date(self) -> float:
        """The date that it is ordered by, which in `name_key` is larger than any season or number."""
        return max(map(float, self.name_key.split()[:3]), default=self.published or self.seen)

    def chapters_within(self, duration_s: float) -> tuple[Chapter, ...]:
        chapters = dict(self.fetched_chapters or self.chapters)
        return tuple(sorted(Chapter(*one) for one in chapters.items() if 0 <= one[0] < duration_s))


_EPISODES = f"SELECT {columns(StoredEpisode)} FROM episodes"


def episode_by_id(library: Library, episode_id: int) -> StoredEpisode | None:
    return library.record(StoredEpisode, f"{_EPISODES} WHERE id = ?", episode_id)


def episodes_of(library: Library, feed_id: int) -> list[StoredEpisode]:
    return library.records(StoredEpisode, f"{_EPISODES} WHERE feed_id = ? ORDER BY name_key, id", feed_id)


def offering(library: Library, recording_id: str) -> StoredEpisode | None:
    """Return an episode from which a recording could be downloaded again."""
    query = f"{_EPISODES} WHERE recording_id = ? AND address != '' ORDER BY listed DESC"
    return library.record(StoredEpisode, query, recording_id)


def furthest_begun(library: Library, feed_id: int, before: str) -> list[str]:
    """Return the `name_key` that each listener has reached."""
    return library.column(
        """SELECT max(e.name_key) FROM episodes e JOIN listenings l USING (recording_id)
        WHERE e.feed_id = ? AND e.name_key < ? AND (l.position_s > 0 OR l.verdict != 'none')
        GROUP BY l.box""",
        *(feed_id, before),
    )


def unlist_all(library: Library, feed_id: int) -> None:
    library.run("UPDATE episodes SET listed = 0 WHERE feed_id = ?", feed_id)


def put_all_first(library: Library, feed_id: int, source_id: int) -> None:
    """Keys are about to take another form. What the feed no longer lists gets none, and comes first."""
    library.run("UPDATE episodes SET name_key = ' ' || name_key WHERE feed_id = ?", feed_id)
    library.run("UPDATE recordings SET name_key = ' ' || name_key WHERE source_id = ?", source_id)


def save_listed(library: Library, episode: StoredEpisode) -> int:
    """Add an episode, or update what its feed says of a known one. Returns its id."""
    episode_id: int = library.value(
        """INSERT INTO episodes (id, feed_id, guid, address, title, published, seen, name_key, chapters,
            chapters_address, transcript_address, recording_id, duration_s, words)
        VALUES (nullif(:id, 0), :feed_id, :guid, :address, :title, :published, :seen, :name_key, :chapters,
            :chapters_address, :transcript_address, :recording_id, :duration_s, :words)
        ON CONFLICT (id) DO UPDATE SET guid = :guid, address = :address, title = :title,
            published = :published, seen = :seen, name_key = :name_key, chapters = :chapters,
            chapters_address = :chapters_address, transcript_address = :transcript_address, listed = 1,
            duration_s = :duration_s, words = :words
        RETURNING id""",
        **episode._asdict() | {"chapters": json.dumps(episode.chapters), "words": folded(episode.title)},
    )
    return episode_id


def set_wanted_for(library: Library, episode_id: int, wanted_for: WantedFor) -> None:
    library.run("UPDATE episodes SET wanted_for = ? WHERE id = ?", wanted_for, episode_id)


def send_once_fetched(library: Library, episode_id: int, box: str) -> None:
    library.run("INSERT OR IGNORE INTO episode_sends VALUES (?, ?)", box, episode_id)


def take_sends(library: Library, episode_id: int) -> list[str]:
    """Return the boxes that are waiting for an episode, and forget them."""
    return library.column("DELETE FROM episode_sends WHERE episode_id = ? RETURNING box", episode_id)


def set_wanted(library: Library, episode_id: int, wanted: bool) -> None:
    """One that became a recording stays wanted."""
    library.run("UPDATE episodes SET wanted = ? OR recording_id NOT NULL WHERE id = ?", wanted, episode_id)


def set_fetched_chapters(library: Library, episode_id: int, chapters: Sequence[Chapter]) -> None:
    library.update("episodes", "id", episode_id, {"fetched_chapters": chapters})


def set_validator(library: Library, episode_id: int, validator: str | None) -> None:
    library.run("UPDATE episodes SET validator = ? WHERE id = ?", validator, episode_id)


def link(library: Library, episode_id: int, recording_id: str | None) -> None:
    library.run("UPDATE episodes SET recording_id = ? WHERE id = ?", recording_id, episode_id)


def delete_episode(library: Library, episode_id: int) -> None:
    library.run("DELETE FROM episodes WHERE id = ?", episode_id)
