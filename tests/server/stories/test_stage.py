"""Stories in the server, with the real models."""

import os
import shutil
import subprocess
import time
from dataclasses import replace

import pytest
from platformdirs import user_cache_path

from newscomm_server import models
from newscomm_server.library import jobs, media, published, transcripts, words_work
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.library.sources import find_source, set_source
from newscomm_server.stages import find_stories
from newscomm_server.stages.workers.worker import do_next_job
from newscomm_server.words.transcript import Sentence
from newscomm_shared.jumps import COARSE, landings_s
from newscomm_shared.structure import Span, Structure
from newscomm_shared.toc import AUDIO_RATE
from tests.running import NEWSCOMM, attempt, newscomm, tone
from tests.server.audio.sounds import samples_of, save
from tests.server.stock import restructure, stock, structure_of

ON = 'settle_s = 0\nvoice = ""\n'


def switch_on(server):
    server.home.settings_file.write_text(ON)
    vars(server.home).pop("settings", None)


def drop_bulletin(server, generated, seconds, folder="radio"):
    samples = samples_of(generated / "bulletin.mp3")[: seconds * AUDIO_RATE]
    save(server.incoming / folder / "news.flac", samples, AUDIO_RATE)


def test_news_goes_out_by_its_sound_and_its_stories_follow_without_the_audio(server, generated):
    drop_bulletin(server, generated, 125)
    said = attempt("server", "scan", "--home", server.home.root).stderr
    assert said.count("stories are guessed from the sound") == 1
    (first,) = server.toc().entries
    assert not structure_of(server.library, first.id).stories

    switch_on(server)
    server.scan()
    (second,) = server.toc().entries
    assert (second.id, second.files["audio"]) == (first.id, first.files["audio"])
    structure = Structure.load(server.home.media / second.files["structure"].name)
    headlines = " ".join(one.headline for one in structure.stories)
    assert all(subject in headlines for subject in ("ferry", "library", "apple", "choir"))
    assert len(structure.stories) <= 5
    assert {one.start_s for one in structure.stories[1:]} <= set(landings_s(structure, COARSE))
    summary = Structure.load(
        server.home.media / media.files_of(server.library, first.id)["summary-structure"].name
    )
    assert [one.headline for one in summary.stories] == [one.headline for one in structure.stories]

    # As in a library of the first release, which has transcripts and an older analysis.
    media.attach(server.library, first.id, {"structure": first.files["structure"]})
    jobs.cancel(server.library, Stage.FIND_STORIES, first.id)
    server.library.run("UPDATE jobs SET version = 1")
    server.scan()
    assert [one.headline for one in structure_of(server.library, first.id).stories] == [
        one.headline for one in structure.stories
    ]
    assert server.toc().entries[0].files["audio"] == first.files["audio"]


def test_without_the_model_it_says_so_once_and_the_news_still_goes_out(server, generated, tmp_path):
    models.fetch_models()
    leave_out = shutil.ignore_patterns("whisper", "sentences", "tmp*")
    shutil.copytree(user_cache_path("newscomm"), tmp_path / "cache/newscomm", ignore=leave_out)
    offline = {
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "HF_HUB_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": "1",
    }
    server.home.settings_file.write_text(ON)
    for name, seconds in (("One", 8), ("Two", 12)):
        (server.incoming / "radio" / name).mkdir()
        drop_bulletin(server, generated, seconds, f"radio/{name}")
    scan = [*NEWSCOMM, "server", "scan", "--home", server.home.root]
    passes = [
        subprocess.run(scan, env=os.environ | offline, capture_output=True, text=True) for _ in range(2)
    ]
    assert [(one.returncode, one.stderr.count("Stories go by the sound")) for one in passes] == [
        (0, 1),
        (0, 0),
    ]
    assert len(server.titles()) == 2
    assert "cannot download the model" in newscomm("server", "status", "--home", server.home.root)
    newscomm(*scan[3:])
    assert all(structure_of(server.library, entry.id).stories for entry in server.toc().entries)


def test_only_the_latest_bulletin_is_transcribed_ahead_of_other_work(server):
    switch_on(server)
    for kind, title, age_s in (
        ("news", "Noon", 60),
        ("news", "Two", 0),
        ("news", "Dawn", 900),
        ("book", "Emma", 0),
    ):
        stock(server.library, kind, kind, title, published=time.time() - age_s)
        words_work.ask_for(server.library, title)
    assert dict(server.library.rows("SELECT subject, priority FROM jobs WHERE stage = 'transcribe'")) == {
        "Two": Priority.NEWS_STORIES,
        "Noon": Priority.OLD_NEWS_STORIES,
        "Dawn": Priority.OLD_NEWS_STORIES,
        "Emma": Priority.WORDS,
    }


def test_a_change_of_kind_hurries_the_words_and_finds_the_stories_again(server):
    switch_on(server)
    for title in ("Heard", "Waiting"):
        stock(server.library, "podcast", "Daily", title)
    transcripts.save(server.library, "Heard", [], [])
    words_work.ask_for(server.library, "Waiting")
    set_source(server.library, find_source(server.library, "Daily").id, kind="news")
    assert dict(server.library.rows("SELECT stage, priority FROM jobs WHERE state = 'waiting'")) == {
        "transcribe": Priority.NEWS_STORIES,
        "stories": Priority.REDO,
    }


def test_a_publishers_transcript_gives_the_stories_before_whisper_has_run(server, generated):
    drop_bulletin(server, generated, 10, "podcasts")
    (file,) = server.scan().values()
    switch_on(server)
    published.save(server.library, file.id, [Sentence(0.3, 9, "Ann", "The publisher's own words.")])
    server.scan()
    assert not transcripts.has_transcript(server.library, file.id)
    assert [one.headline for one in structure_of(server.library, file.id).stories] == [
        "The publisher's own words."
    ]


def test_stories_are_not_lost_to_stressed_passages_that_come_meanwhile(server, generated, monkeypatch):
    drop_bulletin(server, generated, 10, "podcasts")
    (file,) = server.scan().values()
    library, read = server.library, find_stories.read

    def overtaken(*arguments):
        restructure(library, file.id, replace(structure_of(library, file.id), stressed=(Span(1, 7),)))
        return read(*arguments)

    monkeypatch.setattr(find_stories, "read", overtaken)
    published.save(library, file.id, [Sentence(0.3, 9, "Ann", "The publisher's own words.")])
    jobs.enqueue(library, Stage.FIND_STORIES, file.id, Priority.EXTRAS)
    while do_next_job(library, Priority.EXTRAS, one_pass=True):
        pass
    assert structure_of(library, file.id).stories
    assert not structure_of(library, file.id).stressed


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_bulletin_with_no_words_or_one_that_is_removed_is_no_failure(server, is_removed):
    tone(server.incoming / "radio/tone.wav")
    (file,) = server.scan().values()
    switch_on(server)
    words_work.ask_for(server.library, file.id)
    assert do_next_job(server.library, Priority.NEWS_STORIES, one_pass=True)
    if is_removed:
        newscomm("server", "remove", file.id, "--home", server.home.root)
    server.scan()
    assert jobs.state_of(server.library, Stage.FIND_STORIES, file.id) == (None if is_removed else "done")
