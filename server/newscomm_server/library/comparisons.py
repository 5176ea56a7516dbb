"""Whether one telling adds anything to another. That is slow to judge, so plans ask and a worker answers."""

import math
from collections.abc import Mapping

from newscomm_server.library import jobs
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority, Stage


def adds_nothing(library: Library, story_id: int, heard_id: int) -> bool | None:
    """Return the answer if it is known. If not, ask for it; the boxes are planned again then."""
    query = "SELECT adds_nothing FROM comparisons WHERE story_id = ? AND heard_id = ?"
    for answer in library.column(query, story_id, heard_id):
        return None if answer is None else bool(answer)
    with library.transaction():
        library.run(
            """INSERT OR IGNORE INTO comparisons (story_id, heard_id)
            SELECT a.id, b.id FROM stories a, stories b WHERE a.id = ? AND b.id = ?""",
            *(story_id, heard_id),
        )
        jobs.enqueue(library, Stage.COMPARE_STORIES, "", Priority.NEWS_STORIES, rank=-math.inf)
    return None


def unanswered(library: Library, limit: int) -> list[tuple[int, int]]:
    """Return the ids of each pair, the latest stories first."""
    query = "SELECT story_id, heard_id FROM comparisons WHERE adds_nothing IS NULL ORDER BY 1 DESC LIMIT ?"
    return library.rows(query, limit)


def save_answers(library: Library, answers: Mapping[tuple[int, int], bool]) -> None:
    query = "UPDATE comparisons SET adds_nothing = ? WHERE story_id = ? AND heard_id = ?"
    with library.change():
        for pair, answer in answers.items():
            library.run(query, answer, *pair)
