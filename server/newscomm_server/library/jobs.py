"""The queue of work. A job is one stage, to be done to one subject."""

import math
import time
from collections.abc import Collection
from enum import IntEnum, StrEnum
from typing import NamedTuple, Self

from newscomm_server.library.database import Library, columns

FIRST_RETRY_S, LONGEST_RETRY_S = 30, 6 * 3600
LONGEST_POLL_S, LONGEST_NOT_BEFORE_S = 1860, 7 * 86400
CRASHED = "work on it"  # Begins the reason when a worker dies.
ANALYSIS = 2  # Raise it, and every stored recording is analysed again.


class Priority(IntEnum):
    """The lowest goes first. Each does one job at a time."""

    NEWS = 0
    NEWS_DOWNLOAD = 1
    POLL = 2
    ANNOTATIONS = 3
    NEWS_WORDS = 4  # A transcript that a box cannot play without: of news, or of what is in progress.
    SPEECH = 5
    NEWS_STORIES = 6  # The transcript and stories of each source's latest bulletin.
    SERIES = 10
    DOWNLOAD = 15
    BOX_WORDS = 17  # Any other transcript that a box is waiting for.
    EXTRAS = 20  # What a recording can be played without.
    INTERESTS = 22  # Looking through the library for them.
    REDO = 25  # What an older version of a stage did.
    OLD_NEWS_STORIES = 27
    WORDS = 30  # The transcripts and stories of everything else.


class Stage(StrEnum):
    """Each has its stored name, its version and what the status calls it. Its code is `stages/NAME.py`."""

    # The subject is a feed, then an episode or an original.
    POLL = "poll", 1, "reading the feed"
    DOWNLOAD = "download", 1, "downloading"
    IMPORT_EPISODE = "take-episode", ANALYSIS, "analysing"
    IMPORT_FILE = "take", ANALYSIS, "analysing"
    IMPORT_CAPTURE = "take-capture", 1, "analysing"  # Of a station.
    # The subject is a source.
    REGROUP = "regroup", 1, "sorting books"
    # The subject is a recording.
    ANALYZE = "analyze", ANALYSIS, "analysing again"
    MEND = "mend", 1, "mending"
    FINGERPRINT = "fingerprint", 1, "finding repeats"
    SUMMARIZE = "summarize", 2, "summarizing"
    TRANSCRIBE = "transcribe", 1, "transcribing"
    FIND_STORIES = "stories", 2, "finding stories"
    # For a box.
    COMPARE_STORIES = "compare", 1, "comparing"
    ANNOTATE = "mark", 2, "finding a box's words"
    FIND_INTERESTS = "interests", 1, "looking for interests"
    SPEAK = "speak", 2, "speaking titles"
    TRANSCRIBE_NOTE = "note", 1, "transcribing a note"

    version: int
    doing: str

    def __new__(cls, stored: str, version: int = 0, doing: str = "") -> Self:
        stage = str.__new__(cls, stored)
        stage._value_, stage.version, stage.doing = stored, version, doing
        return stage


class Job(NamedTuple):
    id: int
    stage: Stage
    subject: str
    attempts: int = 1
    due: float = 0.0


class Running(NamedTuple):
    priority: Priority
    lane: Priority  # Its priority when it began.
    reported: float


OF_RECORDING = """(stage IN ('analyze', 'mend', 'fingerprint', 'summarize', 'transcribe', 'stories')
    AND subject = ?1 OR stage = 'mark' AND subject > ?1 || ' ' AND subject < ?1 || '!')"""
# A single pass does what `resume` asked for and what is new, but no retry or poll that falls due meanwhile.
_IN_ONE_PASS = "(due = 0 OR reason IS NULL AND stage != 'poll')"
_DUE = f"state = 'waiting' AND priority = :priority AND due <= :now AND (NOT :one_pass OR {_IN_ONE_PASS})"


def enqueue(
    library: Library, stage: Stage, subject: object, priority: int, *, rank: float = 0, delay_s: float = 0
) -> None:
    """Queue a job afresh. It gets a new id, so the outcome of an earlier run in progress is void."""
    library.run(
        "REPLACE INTO jobs (stage, subject, version, priority, rank, due) VALUES (?, ?, ?, ?, ?, ?)",
        *(stage, str(subject), stage.version, priority, rank, time.time() + delay_s),
    )


def record_done(library: Library, stage: Stage, subject: object) -> None:
    """Record that a stage's work was done along with another's, so that a later version redoes it."""
    enqueue(library, stage, subject, Priority.REDO)
    library.run("UPDATE jobs SET state = 'done' WHERE stage = ? AND subject = ?", stage, str(subject))


def repeat(library: Library, job: Job, *, delay_s: float) -> None:
    for priority, rank in library.rows("SELECT priority, rank FROM jobs WHERE id = ?", job.id):
        enqueue(library, job.stage, job.subject, priority, rank=rank, delay_s=delay_s)


def follow(library: Library, job: Job, stage: Stage, *, no_sooner: Priority = Priority.NEWS) -> None:
    """Queue another stage for a job's subject, to be done next by the same worker or a less urgent one."""
    for priority in library.column("SELECT coalesce(lane, priority) FROM jobs WHERE id = ?", job.id):
        enqueue(library, stage, job.subject, max(priority, no_sooner), rank=-math.inf)


def retry(library: Library, job_id: int) -> None:
    library.run(
        """UPDATE jobs SET state = 'waiting', attempts = 0, due = 0, reason = NULL
        WHERE id = ? AND state IN ('waiting', 'failed')""",
        job_id,
    )


def retry_for(library: Library, recording_id: str) -> None:
    """Give all of a recording's failed and postponed jobs another chance."""
    for job_id in library.column(
        f"SELECT id FROM jobs WHERE reason NOT NULL AND {OF_RECORDING}", recording_id
    ):
        retry(library, job_id)


def redo_annotations(library: Library, recording_id: str) -> None:
    """The boxes keep the old ones until the new are ready."""
    query = f"SELECT subject FROM jobs WHERE stage = 'mark' AND {OF_RECORDING}"
    for subject in library.column(query, recording_id):
        enqueue(library, Stage.ANNOTATE, subject, Priority.ANNOTATIONS, rank=math.inf)


def hurry(library: Library, stage: Stage, subject: object, priority: Priority, rank: float = 0) -> None:
    """Move a job up the queue, but never down: another box may need it sooner."""
    library.run(
        """UPDATE jobs SET priority = ?1, rank = ?2
        WHERE stage = ?3 AND subject = ?4 AND state != 'done' AND (priority, rank) > (?1, ?2)""",
        *(priority, rank, stage, str(subject)),
    )


def cancel(library: Library, stage: Stage, subject: object) -> None:
    library.run("DELETE FROM jobs WHERE stage = ? AND subject = ?", stage, str(subject))


def cancel_all(library: Library, stage: Stage) -> None:
    library.run("DELETE FROM jobs WHERE stage = ? AND state != 'done'", stage)


def forget(library: Library, job: Job) -> None:
    library.run("DELETE FROM jobs WHERE id = ?", job.id)


def is_current(library: Library, job: Job) -> bool:
    """Whether a job has been neither cancelled nor queued afresh."""
    return bool(library.value("SELECT 1 FROM jobs WHERE id = ?", job.id))


def state_of(library: Library, stage: Stage, subject: object) -> str | None:
    """Return waiting, working, done or failed, if there is such a job."""
    query = "SELECT state FROM jobs WHERE stage = ? AND subject = ?"
    state: str | None = library.value(query, stage, str(subject))
    return state


def is_under_way(library: Library, stage: Stage, subject: object) -> bool:
    return state_of(library, stage, subject) in ("waiting", "working")


def resume(library: Library) -> None:
    """At start-up, queue what was cut off, what awaits a retry, every feed, and what an older stage did."""
    with library.transaction():
        # A crash may have been the machine's fault, so each gets one more try.
        query = (
            "UPDATE jobs SET state = 'waiting' WHERE state = 'working' OR state = 'failed' AND reason LIKE ?"
        )
        library.run(query, f"{CRASHED} %")
        pull_forward(library)
        library.run(
            """UPDATE jobs SET due = 0
            WHERE state = 'waiting' AND (reason IS NOT NULL OR stage = 'poll') AND not_before <= ?""",
            time.time(),
        )
        for stage in (stage for stage in Stage if stage.version > 1):
            # What was imported is not fetched again: `ANALYZE` works from the stored audio.
            is_intake = stage in (Stage.POLL, Stage.DOWNLOAD, Stage.IMPORT_EPISODE, Stage.IMPORT_FILE)
            library.run(
                """UPDATE jobs SET state = 'waiting', version = :version, attempts = 0, reason = NULL,
                    due = 0, priority = iif(state = 'done', :later, priority)
                WHERE stage = :stage AND version < :version AND NOT (state = 'done' AND :is_intake)""",
                stage=stage,
                version=stage.version,
                later=Priority.WORDS if stage is Stage.TRANSCRIBE else Priority.REDO,
                is_intake=is_intake,
            )


def pull_forward(library: Library) -> None:
    """The clock may have been ahead. No job is left waiting longer than it could have been asked to."""
    now = time.time()
    with library.transaction():
        query = "UPDATE jobs SET not_before = 0 WHERE state = 'waiting' AND not_before > ?"
        library.run(query, now + LONGEST_NOT_BEFORE_S)
        library.run(
            """UPDATE jobs SET due = min(due, max(not_before, :now + CASE
                WHEN reason NOT NULL THEN :retry_s WHEN stage = 'poll' THEN :poll_s ELSE :settle_s END))
            WHERE state = 'waiting' AND due > :now""",
            now=now,
            retry_s=LONGEST_RETRY_S,
            poll_s=LONGEST_POLL_S,
            settle_s=library.home.settings.settle_s,
        )


def is_any_due(library: Library, priority: Priority, *, one_pass: bool) -> bool:
    query = f"SELECT 1 FROM jobs WHERE {_DUE} LIMIT 1"
    return bool(library.value(query, priority=priority, now=time.time(), one_pass=one_pass))


def claim(library: Library, priority: Priority, *, one_pass: bool) -> Job | None:
    return library.record(
        Job,
        f"""UPDATE jobs SET state = 'working', attempts = attempts + 1, progress = 0, lane = priority,
            reported = :now
        WHERE id = (SELECT id FROM jobs WHERE {_DUE} ORDER BY rank, id LIMIT 1) RETURNING {columns(Job)}""",
        priority=priority,
        now=time.time(),
        one_pass=one_pass,
    )


def in_progress(library: Library, lane: Priority) -> Job | None:
    query = f"SELECT {columns(Job)} FROM jobs WHERE state = 'working' AND lane = ?"
    return library.record(Job, query, lane)


def running(library: Library) -> list[Running]:
    return library.records(
        Running, f"SELECT {columns(Running)} FROM jobs WHERE state = 'working' AND lane NOT NULL"
    )


def report(library: Library, job: Job, progress: float) -> None:
    library.run("UPDATE jobs SET progress = ?, reported = ? WHERE id = ?", progress, time.time(), job.id)


def finish(library: Library, job: Job) -> None:
    library.run("UPDATE jobs SET state = 'done', progress = 1, reason = NULL WHERE id = ?", job.id)


def fail(library: Library, job: Job, reason: str) -> None:
    """The subject itself is at fault, so the job waits for it to change."""
    with library.change():  # A plan may have been counting on it.
        library.run("UPDATE jobs SET state = 'failed', reason = ? WHERE id = ?", reason, job.id)


def postpone(library: Library, job: Job, reason: str, *, at_least_s: float = 0) -> None:
    """The cause may pass (a full disk, no network), so the job is tried again, ever less often."""
    due = time.time() + min(FIRST_RETRY_S * 2 ** min(job.attempts - 1, 20), LONGEST_RETRY_S)
    not_before = time.time() + at_least_s
    library.run(
        "UPDATE jobs SET state = 'waiting', reason = ?, due = ?, not_before = ? WHERE id = ?",
        *(reason, max(due, not_before), not_before, job.id),
    )


def postpone_like(library: Library, job: Job) -> None:
    """What holds up this postponed job, such as a missing model, would hold up all of its stage."""
    library.run(
        """UPDATE jobs SET reason = held.reason, due = held.due
        FROM (SELECT reason, due FROM jobs WHERE id = ? AND reason NOT NULL) AS held
        WHERE stage = ? AND state = 'waiting'""",
        *(job.id, job.stage),
    )


def is_known_obstacle(library: Library, reason: str) -> bool:
    query = "SELECT 1 FROM jobs WHERE state IN ('waiting', 'working') AND reason = ? LIMIT 1"
    return bool(library.value(query, reason))


def is_pass_over(library: Library, priorities: Collection[Priority]) -> bool:
    query = f"""SELECT 1 FROM jobs WHERE (state = 'working' OR state = 'waiting' AND {_IN_ONE_PASS})
        AND priority <= ? LIMIT 1"""
    return not library.value(query, max(priorities))


def first_obstacle(library: Library, priorities: Collection[Priority]) -> str | None:
    """What holds up work on this machine.

    Trouble with a feed or a stored file shows in the status, and so does news that must go by its sound.
    """
    reason: str | None = library.value(
        """SELECT reason FROM jobs WHERE state = 'waiting' AND reason NOT NULL
        AND stage NOT IN ('interests', 'poll', 'download', 'mend', 'stories')
        AND priority <= ? AND priority NOT IN (?, ?)""",
        *(max(priorities), Priority.NEWS_STORIES, Priority.OLD_NEWS_STORIES),
    )
    return reason
