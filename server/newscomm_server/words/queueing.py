"""Which recordings are to be transcribed, and how soon."""

from newscomm_server.library.database import Library
from newscomm_server.work import jobs
from newscomm_server.work.jobs import Priority

_LACKING = "FROM recordings WHERE removed IS NULL AND id NOT IN (SELECT recording_id FROM transcripts)"


def queue(library: Library, recording_id: str, duration_s: float) -> None:
    if library.home.settings.whisper:
        jobs.enqueue(library, jobs.TRANSCRIBE, recording_id, Priority.WORDS, rank=duration_s)


def hurry(library: Library, recording_id: str, *, is_news: bool) -> None:
    """A box is waiting for this transcript. Work that has begun is left alone."""
    library.run(
        "UPDATE jobs SET priority = min(priority, ?) WHERE stage = ? AND subject = ? AND state = 'waiting'",
        *(Priority.NEWS_WORDS if is_news else Priority.BOX_WORDS, jobs.TRANSCRIBE.name, recording_id),
    )


def follow_setting(library: Library) -> None:
    """At start-up: transcription may have been switched on or off."""
    with library.transaction():
        if not library.home.settings.whisper:
            library.run("DELETE FROM jobs WHERE stage = ? AND state != 'done'", jobs.TRANSCRIBE.name)
        query = f"SELECT id, duration_s {_LACKING} AND id NOT IN (SELECT subject FROM jobs WHERE stage = ?)"
        for recording_id, duration_s in library.rows(query, jobs.TRANSCRIBE.name):
            queue(library, recording_id, duration_s)


def outstanding(library: Library) -> str:
    """Return a sentence on what a search cannot see yet, or nothing."""
    if not (count := library.value(f"SELECT count(*) {_LACKING}")):
        return ""
    lack = f"{count} recording{' has' if count == 1 else 's have'} no transcript"
    if not library.home.settings.whisper:
        return f"{lack}: transcription is off in server.toml."
    return f"{lack} yet. A running server makes them, and so does `newscomm server scan --all`."
