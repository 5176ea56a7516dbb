"""Download an episode, carrying on from where it was cut off."""

import re
from pathlib import Path

from newscomm_server.audio.decode import AudioError, read_tags
from newscomm_server.feeds import web
from newscomm_server.feeds.addresses import FeedError
from newscomm_server.feeds.chapters import fetch_chapters
from newscomm_server.feeds.selection import discard_download, download_path, transcript_path
from newscomm_server.feeds.transcripts import fetch_transcript
from newscomm_server.library import episodes, jobs
from newscomm_server.library.episodes import StoredEpisode
from newscomm_server.library.feeds import feed_by_id
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.stages.workers.task import Later, Refused, Task
from newscomm_shared.files import flush

LARGEST_BYTES = 4_000_000_000
LIMIT_S = 3600  # For one attempt. The next carries on.
TRIES_FOR_AUDIO = 12  # About half a day, after which what is not audio is refused.


def work(task: Task) -> None:
    library = task.library
    if not (episode := episodes.episode_by_id(library, int(task.job.subject))):
        return
    feed, path = feed_by_id(library, episode.feed_id), download_path(library, episode.id)
    access = web.Access(feed.address, feed.own_host)
    path.parent.mkdir(exist_ok=True)
    transcript_path(library, episode.id).unlink(missing_ok=True)
    try:
        _download(task, episode, access, path)
        read_tags(path)
    except (web.TooLarge, AudioError) as error:
        path.unlink(missing_ok=True)
        if isinstance(error, web.TooLarge) or task.job.attempts >= TRIES_FOR_AUDIO:
            raise Refused(str(error)) from None
        raise
    except FeedError as error:
        raise Later(str(error), error.wait_s) from None
    if episode.chapters_address and (chapters := fetch_chapters(episode.chapters_address, access)):
        episodes.set_fetched_chapters(library, episode.id, chapters)
    if episode.transcript_address:
        fetch_transcript(episode.transcript_address, access, transcript_path(library, episode.id))
    with library.transaction():
        if jobs.is_current(library, task.job):
            priority = Priority.NEWS if feed.kind == "news" else Priority.SERIES
            jobs.enqueue(library, Stage.IMPORT_EPISODE, episode.id, priority)
        else:
            discard_download(library, episode.id)  # It was cancelled meanwhile.


def _download(task: Task, episode: StoredEpisode, access: web.Access, path: Path) -> None:
    # Without a validator the rest might be of another version, such as one with other adverts.
    had = path.stat().st_size if episode.validator and path.exists() else 0
    headers = {"Range": f"bytes={had}-", "If-Range": episode.validator or ""} if had else {}
    with web.get(episode.address, access, headers, limit_s=LIMIT_S) as answer:
        status, validator = answer.response.status, _validator(answer)
        span = re.fullmatch(
            r"bytes (\d{1,18})-\d+/(\d{1,18})", answer.response.headers.get("Content-Range", "")
        )
        if status == 200:
            had, size = 0, answer.response.length_remaining
        elif span and int(span[1]) == had and (not had or validator in (None, episode.validator)):
            size = int(span[2])
        else:
            path.unlink(missing_ok=True)
            raise FeedError("the server did not send the part asked for; starting again")
        with path.open("ab" if had else "wb", buffering=0) as file:
            if not had:
                episodes.set_validator(task.library, episode.id, validator)
            for chunk in answer.chunks(LARGEST_BYTES, had=had):
                while chunk:
                    chunk = chunk[file.write(chunk) :]
                task.report(min(file.tell() / size, 1) if size else 0)
            if status == 206 and file.tell() != size:
                raise FeedError("the download was cut off")
    flush(path)


def _validator(answer: web.Answer) -> str | None:
    headers = answer.response.headers
    if headers.get("Content-Encoding", "identity") != "identity":
        return None  # A range would count compressed bytes.
    etag = headers.get("ETag", "")
    return etag if etag.startswith('"') else headers.get("Last-Modified")
