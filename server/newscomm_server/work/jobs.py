"""A prioritised table of versioned stages. A job's subject is a file, a recording, a feed or an episode."""

import time
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from newscomm_server.library.database import Library

FIRST_RETRY_S, LONGEST_RETRY_S = 30, 6 * 3600


class Priority(IntEnum):
    NEWS = 0
    NEWS_DOWNLOAD = 1
    POLL = 2
    MARKS = 3
    NEWS_WORDS = 4  # The transcript of news that a box is waiting for.
    SPEECH = 5
    SERIES = 10
    DOWNLOAD = 15
    BOX_WORDS = 17  # Any other transcript that a box is waiting for.
    EXTRAS = 20  # What a recording can be played without.
    WORDS = 30  # Transcripts that only a search needs.


class Stage(NamedTuple):
    """`module` has `work(task)`, and only a worker imports it."""

    name: str
    version: int
    module: str
    doing: str


TAKE = Stage("take", 1, "newscomm_server.intake.take", "analysing")
SUMMARIZE = Stage("summarize", 1, "newscomm_server.work.summarize", "summarizing")
SPEAK = Stage("speak", 1, "newscomm_server.work.speak", "speaking titles")
POLL = Stage("poll", 1, "newscomm_server.feeds.poll", "reading the feed")
DOWNLOAD = Stage("download", 1, "newscomm_server.feeds.download", "downloading")
TAKE_EPISODE = Stage("take-episode", 1, "newscomm_server.feeds.take", "analysing")
TRANSCRIBE = Stage("transcribe", 1, "newscomm_server.words.stage", "transcribing")
MARK = Stage("mark", 1, "newscomm_server.work.mark", "finding a box's words")
FINGERPRINT = Stage("fingerprint", 1, "newscomm_server.repeats.stage", "finding repeats")
NOTE = Stage("note", 1, "newscomm_server.work.note", "transcribing a note")
STAGES = {
    stage.name: stage
    for stage in (TAKE, MARK, NOTE, SUMMARIZE, FINGERPRINT, TRANSCRIBE, SPEAK, POLL, DOWNLOAD, TAKE_EPISODE)
}


@dataclass(frozen=True)
class Job:
    id: int
    stage: str
    subject: str
    attempts: int


def enqueue(
    library: Library, stage: Stage, subject: object, priority: int, *, rank: float = 0, delay_s: float = 0
) -> None:
    """Queue a job afresh. It gets a new id, so the outcome of an earlier run in progress is void."""
    library.run(
        "REPLACE INTO jobs (stage, subject, version, priority, rank, due) VALUES (?, ?, ?, ?, ?, ?)",
        *(stage.name, str(subject), stage.version, priority, rank, time.time() + delay_s),
    )


def retry(library: Library, job_id: int) -> None:
    library.run(
        """UPDATE jobs SET state = 'waiting', attempts = 0, due = 0, reason = NULL
        WHERE id = ? AND state IN ('waiting', 'failed')""",
        job_id,
    )


def cancel(library: Library, stage: Stage, subject: object) -> None:
    library.run("DELETE FROM jobs WHERE stage = ? AND subject = ?", stage.name, str(subject))


def repeat(library: Library, job: Job, *, delay_s: float) -> None:
    if row := library.row("SELECT priority, rank FROM jobs WHERE id = ?", job.id):
        enqueue(library, STAGES[job.stage], job.subject, row["priority"], rank=row["rank"], delay_s=delay_s)


def resume(library: Library) -> None:
    """At start-up, queue what was cut off, what awaits a retry, every feed, and what an older stage did."""
    with library.transaction():
        library.run("UPDATE jobs SET state = 'waiting' WHERE state = 'working'")
        library.run(
            """UPDATE jobs SET due = 0
            WHERE state = 'waiting' AND (reason IS NOT NULL OR stage = 'poll') AND not_before <= ?""",
            time.time(),
        )
        for stage in STAGES.values():
            library.run(
                """UPDATE jobs SET state = 'waiting', version = :version, attempts = 0
                WHERE stage = :name AND version < :version""",
                **stage._asdict(),
            )


_DUE = "SELECT id FROM jobs WHERE state = 'waiting' AND priority >= ? AND priority < ? AND due <= ?"


def is_any_due(library: Library, priorities: range) -> bool:
    return library.row(f"{_DUE} LIMIT 1", priorities.start, priorities.stop, time.time()) is not None


def claim(library: Library, priorities: range) -> Job | None:
    row = library.row(
        f"""UPDATE jobs SET state = 'working', attempts = attempts + 1, progress = 0
        WHERE id = ({_DUE} ORDER BY priority, rank, id LIMIT 1) RETURNING id, stage, subject, attempts""",
        *(priorities.start, priorities.stop, time.time()),
    )
    return Job(*row) if row else None


def in_progress(library: Library, priorities: range) -> Job | None:
    row = library.row(
        """SELECT id, stage, subject, attempts FROM jobs
        WHERE state = 'working' AND priority >= ? AND priority < ?""",
        *(priorities.start, priorities.stop),
    )
    return Job(*row) if row else None


def finish(library: Library, job: Job) -> None:
    library.run("UPDATE jobs SET state = 'done', progress = 1, reason = NULL WHERE id = ?", job.id)


def fail(library: Library, job: Job, reason: str) -> None:
    """The subject itself is at fault, so the job waits for it to change."""
    library.run("UPDATE jobs SET state = 'failed', reason = ? WHERE id = ?", reason, job.id)


def postpone(library: Library, job: Job, reason: str, *, at_least_s: float = 0) -> None:
    """The cause may pass (a full disk, no network), so the job is tried again, ever less often."""
    due = time.time() + min(FIRST_RETRY_S * 2 ** min(job.attempts - 1, 20), LONGEST_RETRY_S)
    not_before = time.time() + at_least_s
    library.run(
        "UPDATE jobs SET state = 'waiting', reason = ?, due = ?, not_before = ? WHERE id = ?",
        *(reason, max(due, not_before), not_before, job.id),
    )


def count_unfinished(library: Library, before: int) -> int:
    """Count jobs ahead of a priority that are running or about to, leaving out those that await a retry.

    Polls never end, so only the one that `resume` asked of each feed counts.
    """
    return int(
        library.value(
            """SELECT count(*) FROM jobs
            WHERE (state = 'working' OR state = 'waiting' AND (reason IS NULL OR due <= ?))
                AND (stage != 'poll' OR due = 0) AND priority < ?""",
            *(time.time(), before),
        )
    )


def first_obstacle(library: Library, before: int) -> str | None:
    """What holds up work on this machine. A publisher's trouble shows in the status instead."""
    reason: str | None = library.value(
        """SELECT reason FROM jobs
        WHERE state = 'waiting' AND reason NOT NULL AND stage NOT IN ('poll', 'download') AND priority < ?""",
        before,
    )
    return reason
