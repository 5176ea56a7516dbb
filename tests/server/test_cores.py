"""However much work there is, it shares the machine's cores, and news comes first."""

import signal
import threading
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscomm_server.analysis.prepare import prepare
from newscomm_server.library import jobs
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.stages.workers.cores import ON_THE_NETWORK, SILENT_S, cores_for, share_out
from newscomm_server.stages.workers.task import Task
from tests.running import eventually, tone

COMPUTING = sorted(set(Priority) - ON_THE_NETWORK)


@given(st.integers(1, 16), st.lists(st.sampled_from(COMPUTING), min_size=1))
def test_the_shares_never_pass_the_cores_and_the_most_urgent_always_runs(cores, busy):
    shares = share_out(cores, sorted(busy))
    assert sum(shares) <= cores
    assert shares[0]


@pytest.mark.parametrize(
    ("busy", "shares"),
    [
        ([Priority.SERIES, Priority.WORDS], [8, 0]),
        ([Priority.SERIES, Priority.BOX_WORDS, Priority.EXTRAS], [6, 1, 1]),
        ([Priority.ANNOTATIONS, Priority.SERIES], [1, 7]),
        ([Priority.NEWS, Priority.SERIES], [8, 0]),
    ],
)
def test_who_gets_eight_cores(busy, shares):
    assert share_out(8, busy) == shares


def begun(library, stage, priority):
    jobs.enqueue(library, stage, priority, priority)
    return jobs.claim(library, priority, one_pass=False)


def test_a_book_pauses_for_the_news_unless_that_hangs(server, tmp_path):
    library, answers = server.library, []
    book, news = (begun(library, Stage.IMPORT_FILE, one) for one in (Priority.SERIES, Priority.NEWS))

    def share():
        silent_s = SILENT_S * (len(answers) == 2)
        library.run("UPDATE jobs SET reported = ? WHERE id = ?", time.time() - silent_s, news.id)
        answers.append(cores_for(library, Priority.SERIES, one_pass=False))
        return answers[-1]

    Task(library, book, tmp_path, share).report(0.5)
    signal.alarm(0)
    assert answers == [0, 0, library.home.settings.cores]


def test_a_transcript_in_progress_overtakes_a_book_once_news_waits_for_it(server):
    library = server.library
    begun(library, Stage.IMPORT_FILE, Priority.SERIES)
    words = begun(library, Stage.TRANSCRIBE, Priority.WORDS)
    assert not cores_for(library, Priority.WORDS, one_pass=False)
    jobs.hurry(library, Stage.TRANSCRIBE, words.subject, Priority.NEWS_WORDS)
    assert cores_for(library, Priority.WORDS, one_pass=False)
    assert not cores_for(library, Priority.SERIES, one_pass=False)
    assert jobs.in_progress(library, Priority.WORDS) == words


def test_an_encoder_that_fails_gives_up_its_core(tmp_path):
    with pytest.raises(OSError, match="No space"):
        prepare(tone(tmp_path / "a.wav", 440, 60), Path("/dev/full"), threads=lambda: 1)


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
    jobs.postpone(library, jobs.claim(library, Priority.POLL, one_pass=True), "it is down")
    library.run("UPDATE jobs SET due = 1")
    assert jobs.is_pass_over(library, Priority)
    assert not jobs.claim(library, Priority.POLL, one_pass=True)
    assert jobs.claim(library, Priority.POLL, one_pass=False)
