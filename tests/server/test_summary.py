from dataclasses import replace

import numpy as np
import pytest
import soundfile

from newscomm_server.analysis.summary import choose_passages
from newscomm_server.audio.encode import write_opus
from newscomm_server.audio.splice import splice
from newscomm_server.library import media, removal
from newscomm_server.library.jobs import Job, Stage
from newscomm_server.stages import summarize
from newscomm_server.stages.workers.task import Task
from newscomm_shared.jumps import COARSE, landings_s
from newscomm_shared.structure import Span, Story, Structure
from newscomm_shared.toc import AUDIO_RATE
from tests.running import attempt, newscomm, tone
from tests.server.analysis.programmes import graded
from tests.server.audio.sounds import samples_of, save
from tests.server.stock import stock


def news(stories, sentences):
    script = " ".join(f"host:5.5 host:5.5 {f'guest{n}:5.5 ' * sentences}" for n in range(stories))
    return graded(script, [n * 6 * (2 + sentences) for n in range(stories)])


@pytest.fixture(scope="module")
def bulletin(generated):
    return samples_of(generated / "bulletin.mp3")[: 125 * AUDIO_RATE]


def test_a_summary_is_the_opening_sentences_of_each_story():
    passages = choose_passages(news(5, 17))
    assert np.allclose(passages, [(max(s - 0.1, 0), s + 11.65) for s in range(0, 570, 114)])


def test_with_very_many_stories_a_summary_stays_short():
    structure = news(40, 1)
    assert 0.1 <= np.diff(choose_passages(structure)).sum() / structure.duration_s <= 0.2


@pytest.mark.parametrize("script", ["a:5 " * 18, "music:600", "a:4 music:600", "a:600"])
def test_there_is_no_summary_of_a_short_clip_of_music_or_without_sentences(script):
    assert choose_passages(graded(script)) == []


def test_passages_join_without_clicks_and_a_coarse_jump_goes_to_the_next(tmp_path):
    hum = 0.5 * np.cos(2 * np.pi * 100 * np.arange(60 * AUDIO_RATE) / AUDIO_RATE, dtype=np.float32)
    write_opus([hum], tmp_path / "whole.opus")
    passages = [Span(5.9, 17.65), Span(29.9, 35.65), Span(47.9, 53.65)]
    summary = splice(tmp_path / "whole.opus", graded("a:5.5 " * 10), passages, tmp_path / "out.opus")
    heard = soundfile.read(tmp_path / "out.opus")[0]
    assert len(heard) == round(summary.duration_s * AUDIO_RATE)
    assert np.abs(np.diff(heard)).max() < 0.05
    assert landings_s(summary, COARSE) == [12.55, 19.1]
    assert summary.turns[1] == (12.55, 18.3, "a")


def test_a_summary_has_the_stories_whose_openings_it_plays(tmp_path):
    write_opus([np.zeros(60 * AUDIO_RATE, np.float32)], tmp_path / "whole.opus")
    stories = Story(0, 12, "After music"), Story(17.6, 23, "Left out"), Story(29.9, 45, "Cut short")
    whole = replace(graded("a:5.5 " * 10), stories=stories)
    passages = [Span(5.9, 17.65), Span(29.9, 35.65), Span(41.9, 47.65)]
    summary = splice(tmp_path / "whole.opus", whole, passages, tmp_path / "out.opus")
    assert summary.stories == (Story(0, 6.1, "After music"), Story(12.55, 18.3, "Cut short"))
    assert landings_s(summary, COARSE)[0] == 12.55


def test_the_server_keeps_a_summary_out_of_the_toc_and_makes_it_anew_on_a_revision(server, bulletin):
    path = server.incoming / "books/Emma/1.wav"
    path.parent.mkdir()
    whole = save(path, np.concatenate([bulletin, bulletin[::-1]]), AUDIO_RATE).read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    (file,) = server.scan().values()
    files = media.files_of(server.library, file.id)
    summary = Structure.load(server.home.media / files["summary-structure"].name)
    assert 6 < sum(end_s - start_s for _, start_s, end_s in summary.excerpts) < 25
    assert soundfile.info(server.home.media / files["summary-audio"].name).duration == summary.duration_s
    assert server.library.value("SELECT summary_s FROM recordings") == summary.duration_s
    assert set(server.toc().entries[0].files) == {"audio", "structure"}

    path.write_bytes(whole)
    assert [one.id for one in server.scan().values()] == [file.id]
    assert media.files_of(server.library, file.id)["summary-audio"] != files["summary-audio"]


def test_a_recording_that_is_removed_as_its_summary_is_begun_gets_none(server, tmp_path):
    stock(server.library, "book", "Emma", "One")
    removal.remove(server.library, "One", "hand")
    summarize.work(Task(server.library, Job(1, Stage.SUMMARIZE, "One"), tmp_path))
    assert media.files_of(server.library, "One") == {}


def test_the_command_writes_one_file(tmp_path, bulletin):
    said = newscomm("summarize", save(tmp_path / "news.wav", bulletin, AUDIO_RATE), tmp_path / "short.opus")
    assert "of 2:05" in said
    assert 20 < soundfile.info(tmp_path / "short.opus").duration < 0.4 * 125 + 6  # And its notes.
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("out", "cause"),
    [("b.opus", "shorter than 2:00"), ("a.opus", "already exists"), ("b.mp3", "end in .opus")],
)
def test_the_command_says_why_not_and_writes_nothing(tmp_path, out, cause):
    before = tone(tmp_path / "a.opus").read_bytes()
    done = attempt("summarize", tmp_path / "a.opus", tmp_path / out)
    assert done.returncode == 1
    assert cause in done.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
