"""An episode is raised if and only if the box gets a place to stop at."""

import pytest

from newscomm_server.delivery.dispatcher import deliver
from newscomm_server.delivery.preferences import set_box
from newscomm_server.delivery.why import why
from newscomm_server.home import Home
from newscomm_server.library import jobs, media, removal, stories, transcripts
from newscomm_server.library.boxes import all_boxes
from newscomm_server.library.database import Library
from newscomm_server.library.jobs import Priority
from newscomm_server.library.sources import set_source
from newscomm_server.models import ModelError
from newscomm_server.stages import find_interests
from newscomm_server.stages.workers.worker import do_next_job
from newscomm_server.stories import events, meaning
from newscomm_server.words.matching import find_each
from newscomm_server.words.transcript import Word
from newscomm_shared.structure import Excerpt, Point, Story, Structure
from tests.server.stock import restructure, stock, store

BANK = [
    "The central bank has raised the cost of borrowing for the second time this year.",
    "Its governor said that it was only natural for prices to worry people.",
]
ICE = [
    "The ice sheets of Greenland are melting faster than ever, scientists warned on Monday.",
    "They blame carbon emissions from coal and oil, which are warming the planet.",
    "Sea levels could rise by a metre unless greenhouse gases are cut.",
]
CHAT = ["Yes, right.", "Okay, so.", "Well, go on.", "Sure.", "Good.", "Right, yes.", "Fine."]
EACH_S = 10  # A sentence.


@pytest.mark.parametrize(
    ("interest", "said", "is_found"),
    [
        ("nature", "natural", False),
        ("bicycle", "Bicycles!", True),
        ("elections", "election's", True),
        ("interest rates", "the interest rate", True),
        ("ferries", "ferry", True),
        ("taxes", "tax", True),
        ("trains", "training", False),
        ("news", "new", False),
        ("politics", "politic", False),
        ("zurich", "Zürich", True),
        ("café", "cafe", True),
        ("farm", "f***", False),
        ("klima*", "Klimawandel", True),
        ("東京", "東京です", True),
    ],
)
def test_by_word(interest, said, is_found):
    assert bool(list(find_each(said.split(), [interest]))) == is_found


def test_one_interest_never_hides_another():
    interests = ["harbour", "harbour bridge", "cafe", "café"]
    assert {one.entry for one in find_each(["Harbor", "Bridge", "cafe"], interests)} == set(interests)


def switch(server, whisper):
    server.home.settings_file.write_text(f'voice = ""\nwhisper = "{whisper}"\n')
    server.library.home = Home(server.home.root)


@pytest.fixture
def library(server) -> Library:
    """Six episodes, of which the box gets three."""
    switch(server, "base")
    for number in range(1, 7):
        stock(server.library, "podcast", "Show", f"e{number}", summary=False)
    set_box(server.library, "car", hours_ahead=0)
    return server.library


def tell(library, recording_id, *told):
    """Give an episode its words and its stories, as the stages do."""
    texts, firsts = [], []
    for story in told:
        firsts.append(len(texts))
        texts += story
    words = [
        Word(at_s := place * EACH_S + index / 2, at_s + 0.4, f" {word}", "en")
        for place, text in enumerate(texts)
        for index, word in enumerate(text.split())
    ]
    transcripts.save(library, recording_id, words, [])
    points = tuple(Point(place * EACH_S, 0.9) for place in range(1, len(texts)))
    restructure(library, recording_id, Structure(duration_s=3600, points=points))
    found = [Story(first * EACH_S, first * EACH_S + 5, "") for first in firsts]
    gists = events.gists(found, transcripts.sentences_of(library, recording_id), meaning.read(texts))
    ends_s = [one.start_s for one in found[1:]] + [3600]
    rows = [
        stories.NewStory(
            one.start_s,
            one.opening_end_s,
            end_s,
            "",
            gist.text,
            gist.subject.astype(stories.SUBJECT_TYPE).tobytes(),
        )
        for one, end_s, gist in zip(found, ends_s, gists, strict=True)
    ]
    stories.save_stories(library, recording_id, rows)


def first_entry(server):
    """Do what the daemon would, and return what the box plays first and where it can stop."""
    deliver(server.library, "car")
    while any(
        do_next_job(server.library, one, one_pass=True) for one in (Priority.ANNOTATIONS, Priority.INTERESTS)
    ):
        deliver(server.library, "car")
    entry = server.toc().entries[0]
    return entry.id, entry.topics


def test_a_like_word_raises_nothing(server, library):
    tell(library, "e6", BANK)
    set_box(library, "car", interests="nature")
    assert first_entry(server) == ("e1", {})
    assert "e6" not in server.titles()


def test_a_story_is_found_by_its_meaning_and_a_change_of_mind_takes_effect(server, library, monkeypatch):
    monkeypatch.setattr(find_interests, "BATCH", 1)
    tell(library, "e5", BANK)
    tell(library, "e6", BANK, ICE)
    for _ in range(2):
        set_box(library, "car", interests="climate, tennis")
        assert first_entry(server) == ("e6", {"climate": (20,)})
        assert "has a story about the interest 'climate'" in why(library, "e6", all_boxes(library))[0]
        set_box(library, "car", interests="governors")
        assert first_entry(server) == ("e5", {"governors": (10,)})
        assert "mentions the interest 'governors'" in why(library, "e5", all_boxes(library))[0]
    set_box(library, "car", interests="")
    assert first_entry(server) == ("e1", {})


def test_new_words_are_looked_through_and_the_old_forgotten(server, library):
    set_box(library, "car", interests="climate")
    tell(library, "e2", BANK)
    assert first_entry(server) == ("e1", {})
    tell(library, "e2", CHAT + ICE)
    assert first_entry(server) == ("e2", {"climate": (70,)})
    tell(library, "e2", BANK)
    assert first_entry(server) == ("e1", {})


def test_an_episode_may_go_while_it_is_being_read(server, library, monkeypatch):
    tell(library, "e6", BANK)
    set_box(library, "car", interests="bank")

    def by_word(*args, find=find_interests.by_word):
        removal.remove(library, "e6", "hand")
        return find(*args)

    monkeypatch.setattr(find_interests, "by_word", by_word)
    assert first_entry(server) == ("e1", {})
    assert jobs.state_of(library, jobs.Stage.FIND_INTERESTS, "word") is None


def test_a_summary_is_raised_only_if_it_plays_the_mention(server, library):
    def summarize(start_s):
        outline = Structure(duration_s=9, excerpts=(Excerpt(0, start_s, start_s + 9),))
        audio = store(library, bytes([start_s]), "opus")
        media.attach_summary(library, "e6", audio, store(library, outline.to_bytes(), "json"), 9)

    tell(library, "e6", BANK)
    set_source(library, stock(library, "podcast", "Show", "e7", summary=False), summaries="always")
    set_box(library, "car", interests="governor")
    summarize(0)
    assert first_entry(server) == ("e1", {})
    summarize(10)
    assert first_entry(server)[1] == {"governor": (0,)}


def test_with_transcription_off_it_keeps_to_words(server, library):
    tell(library, "e1", BANK, ICE)
    set_box(library, "car", interests="climate, bank")
    assert first_entry(server) == ("e1", {"climate": (20,), "bank": (0,)})
    switch(server, "")
    assert first_entry(server) == ("e1", {"bank": (0,)})


def test_without_the_encoder_it_says_so_once_and_catches_up_later(server, library, monkeypatch, caplog):
    def missing(text):
        raise ModelError("there is no network")

    tell(library, "e6", BANK, ICE)
    set_box(library, "car", interests="climate change, bank")
    with monkeypatch.context() as patch:
        patch.setattr(meaning, "token_states", missing)
        for _ in range(2):
            jobs.resume(library)
            assert first_entry(server) == ("e6", {"bank": (0,)})
    assert caplog.text.count("interests match only by word") == 1
    assert not jobs.first_obstacle(library, list(Priority))
    jobs.resume(library)
    assert first_entry(server) == ("e6", {"climate change": (20,), "bank": (0,)})
