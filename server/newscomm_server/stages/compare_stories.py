"""Answer the plans' questions on whether one telling adds anything to another."""

from newscomm_server.library import comparisons
from newscomm_server.library.stories import contents_of
from newscomm_server.stages.linking import gist_of
from newscomm_server.stages.workers.task import Task
from newscomm_server.stories.events import adds_nothing

AT_ONCE = 200  # Every box is planned again after each batch.


def work(task: Task) -> None:
    while pairs := comparisons.unanswered(task.library, AT_ONCE):
        contents = contents_of(task.library, {story_id for pair in pairs for story_id in pair})
        answers = {}
        try:
            for done, (story, heard) in enumerate(pairs):
                task.report(done / len(pairs))
                if story in contents and heard in contents:  # Else the question has gone with its story.
                    answers[story, heard] = bool(
                        adds_nothing(gist_of(contents[story]), gist_of(contents[heard]))
                    )
        finally:  # Without the model the rest stay open, and are asked again.
            comparisons.save_answers(task.library, answers)
