"""However much work there is, it shares the machine's cores, and news comes first."""

import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscomm_server.analysis.prepare import prepare
from newscomm_server.library import jobs
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.stages.workers.cores import ON_THE_NETWORK, SILENT_S, share_out, threads_for
from newscomm_server.stages.workers.task import Task
from tests.running import eventually, tone

COMPUTING = sorted(set(Priority) - ON_THE_NETWORK)


@given(st.integers(1, 16), st.data())
def test_the_shares_never_pass_the_cores_and_the_most_urgent_always_runs(cores, drawn):
    threads = st.none() | st.integers(1, cores)
    busy = drawn.draw(st.dictionaries(st.sampled_from(COMPUTING), threads, min_size=1))
    shares = share_out(cores, busy)
    assert sum(shares.values()) <= cores
    assert shares[min(busy)]


@pytest.mark.parametrize(
    ("busy", "shares"),
    [
        ({Priority.SERIES: None, Priority.WORDS: 8}, [8, 0]),
        ({Priority.SERIES: None, Priority.BOX_WORDS: None, Priority.EXTRAS: None}, [6, 1, 1]),
        ({Priority.NEWS: None, Priority.SERIES: 8}, [8, 0]),
    ],
)
def test_who_gets_eight_cores(busy, shares):
    assert list(share_out(8, busy).values()) == shares


def test_a_book_pauses_for_the_news_unless_that_hangs(server, tmp_path):
    library = server.library
    jobs.enqueue(library, Stage.IMPORT_FILE, 1, Priority.SERIES)
    book = jobs.claim(library, Priority.SERIES, 1, one_pass=False)
    jobs.enqueue(library, Stage.IMPORT_FILE, 2, Priority.NEWS)
    news = jobs.claim(library, Priority.NEWS, library.home.settings.cores, one_pass=False)
    answers = []

    def may_run():
        if len(answers) == 2:
            library.run("UPDATE jobs SET reported = reported - ? WHERE id = ?", SILENT_S, news.id)
        answers.append(threads_for(library, Priority.SERIES, one_pass=False))
        return answers[-1]

    Task(library, book, tmp_path, may_run).report(0.5)
    assert answers == [0, 0, 1]


def test_an_analysis_rests_while_its_report_waits(tmp_path):
    waiting, released, opus = threading.Event(), threading.Event(), tmp_path / "out.opus"

    def report(share):
        if opus.exists() and not released.is_set():
            waiting.set()
            released.wait()

    def is_resting():
        before_s = time.process_time()
        time.sleep(0.3)
        return time.process_time() - before_s < 0.03

    sound = tone(tmp_path / "long.wav", 440, 900, "-ar", "8000")
    work = threading.Thread(target=prepare, args=[sound, opus], kwargs={"threads": 2, "progress": report})
    work.start()
    eventually(lambda: waiting.is_set() and is_resting())
    resting_bytes = opus.stat().st_size
    released.set()
    work.join()
    assert resting_bytes < opus.stat().st_size / 2


def test_one_pass_leaves_a_retry_that_falls_due_meanwhile(server):
    library = server.library
    jobs.enqueue(library, Stage.POLL, 1, Priority.POLL)
    jobs.resume(library)
    jobs.postpone(library, jobs.claim(library, Priority.POLL, 1, one_pass=True), "it is down")
    library.run("UPDATE jobs SET due = 1")
    assert jobs.is_pass_over(library, Priority)
    assert not jobs.claim(library, Priority.POLL, 1, one_pass=True)
    assert jobs.claim(library, Priority.POLL, 1, one_pass=False)
