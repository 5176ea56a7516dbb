"""Download an episode, carrying on from where it was cut off."""

import logging
import re
import time
from contextlib import suppress
from pathlib import Path

from newscomm_server.audio.decode import AudioError, decoded_frames, read_tags
from newscomm_server.feeds import streams, web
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
from newscomm_shared.times import clock

log = logging.getLogger(__name__)
LARGEST_BYTES = 4_000_000_000
LIMIT_S = 3600  # For one attempt. The next carries on.
TRIES_FOR_AUDIO = 12  # About half a day, after which what is not audio is refused.
TRIES_FOR_LENGTH = 3  # After which a short download that comes the same twice is all that there is.
FIRST_LOOK_S = 4  # At a download of unknown length. A stream's opening burst is over by then.


def work(task: Task) -> None:
    library = task.library
    if not (episode := episodes.episode_by_id(library, int(task.job.subject))):
        return
    feed, path = feed_by_id(library, episode.feed_id), download_path(library, episode.id)
    access = web.Access(feed.address, feed.own_host, library.home.settings.user_agent)
    path.parent.mkdir(exist_ok=True)
    transcript_path(library, episode.id).unlink(missing_ok=True)
    try:
        _download(task, episode, access, path)
        read_tags(path)
    except (web.TooLarge, streams.LiveStream, AudioError) as error:
        path.unlink(missing_ok=True)
        if isinstance(error, FeedError) or task.job.attempts >= TRIES_FOR_AUDIO:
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
    last_size = path.stat().st_size if path.exists() else 0
    had = last_size if episode.validator else 0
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
        if size is None:
            streams.refuse_broadcast(answer.response.headers)
        watch = _Watch(task, path, episode.duration_s)
        with path.open("ab" if had else "wb", buffering=0) as file:
            if not had:
                episodes.set_validator(task.library, episode.id, validator)
            for chunk in answer.chunks(LARGEST_BYTES, had=had):
                if not file.tell():
                    streams.refuse_playlist(answer.response.headers, chunk)
                while chunk:
                    chunk = chunk[file.write(chunk) :]
                task.report(min(file.tell() / size, 1) if size else 0)
                if size is None:
                    watch.refuse_endless()
            if status == 206 and file.tell() != size:
                raise FeedError("the download was cut off")
    flush(path)
    if size is None and episode.duration_s:
        _check_length(task, episode, path, episode.duration_s, last_size)


class _Watch:
    """Looks ever less often at a download of unknown length, which may be a stream that does not say so."""

    def __init__(self, task: Task, path: Path, duration_s: float | None) -> None:
        self._task, self._path, self._duration_s = task, path, duration_s
        self._began = time.monotonic()
        self._look_after_s = FIRST_LOOK_S
        self._last: tuple[float, float] | None = None  # The time taken, and the sound that had come.

    def refuse_endless(self) -> None:
        if (taken_s := time.monotonic() - self._began) < self._look_after_s:
            return
        self._look_after_s *= 4
        most_s = 2 * self._duration_s + 600 if self._duration_s else 3600
        with suppress(AudioError):  # Some formats cannot be read until they are whole.
            heard_s = _sound_s(self._task, self._path, most_s)
            if self._last and heard_s >= most_s and self._duration_s:
                raise streams.LiveStream
            if self._last and heard_s < most_s:
                pace = (heard_s - self._last[1]) / (taken_s - self._last[0])
                if 0.7 < pace < 1.5:  # It comes as fast as it would be heard.
                    raise streams.LiveStream
            self._last = taken_s, heard_s


def _check_length(task: Task, episode: StoredEpisode, path: Path, duration_s: float, last_size: int) -> None:
    """With no length from the server, only the feed's duration can show a cut. That may be wrong too."""
    enough_s = 0.97 * duration_s - 1
    if (heard_s := _sound_s(task, path, enough_s)) >= enough_s:
        return
    lengths = f"{clock(heard_s)} of the {clock(duration_s)} that its feed gives"
    tries = TRIES_FOR_LENGTH if path.stat().st_size == last_size else TRIES_FOR_AUDIO
    if task.job.attempts < tries:
        episodes.set_validator(task.library, episode.id, None)
        raise FeedError(f"the download seems cut off, at {lengths}")
    log.warning("%s has only %s, however often it is fetched", episode.title, lengths)


def _sound_s(task: Task, path: Path, most_s: float) -> float:
    heard_s = 0.0
    for frame in decoded_frames(path, task.report):
        if (heard_s := heard_s + frame.samples / frame.sample_rate) >= most_s:
            break
    return heard_s


def _validator(answer: web.Answer) -> str | None:
    headers = answer.response.headers
    if headers.get("Content-Encoding", "identity") != "identity":
        return None  # A range would count compressed bytes.
    etag = headers.get("ETag", "")
    return etag if etag.startswith('"') else headers.get("Last-Modified")
