"""From sentences and sound to stories, with the real models."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscomm_server.analysis.summary import choose_passages
from newscomm_server.stories.headlines import story_from
from newscomm_server.stories.pieces import pieces
from newscomm_server.stories.telling import read, stories_in_text, with_stories
from newscomm_server.words.transcript import Sentence, Word, sentences
from newscomm_shared.jumps import COARSE, FINE, landings_s
from newscomm_shared.structure import Chapter, Span, Structure, Turn
from tests.server.stories.scripts import CHINESE, EVENING, GERMAN, MORNING, sound_of, starts_s
from training.programmes import practice


def told(programme, said=None, chapters=(), kind="news"):
    said = programme.sentences if said is None else said
    return with_stories(*sound_of(programme, chapters), said, read(said), kind)


@pytest.mark.parametrize("programme", [MORNING, EVENING, GERMAN], ids=lambda one: one.name)
def test_a_jump_passes_the_closing_line_and_lands_just_before_the_opening(programme):
    structure = told(programme)
    later_s = [time_s - 0.1 for time_s in starts_s(programme)[1:]]
    assert [story.start_s for story in structure.stories[1:]] == pytest.approx(later_s, abs=0.01)
    assert landings_s(structure, COARSE)[-len(later_s) :] == pytest.approx(later_s, abs=0.01)
    openings = np.compress(programme.firsts, [one.text for one in programme.sentences])
    assert [story.headline for story in structure.stories] == list(openings)


def test_a_language_with_another_script_and_no_spaces_gets_its_stories():
    headlines = [story.headline for story in told(CHINESE).stories]
    assert set(np.compress(CHINESE.firsts, [one.text for one in CHINESE.sentences])) <= set(headlines)
    assert len(headlines) <= 4


def test_fine_jumps_no_longer_stop_at_a_breath_inside_a_sentence():
    sentences_s = [one.start_s - 0.1 for one in EVENING.sentences[1:]]
    assert len(landings_s(sound_of(EVENING)[0], FINE)) > len(sentences_s)
    assert landings_s(told(EVENING), FINE) == pytest.approx(sentences_s, abs=0.01)


@pytest.mark.parametrize("error_s", [-0.65, 0.5])
def test_a_first_word_that_is_timed_on_the_wrong_side_of_its_pause_does_not_move_the_landing(error_s):
    late = [one._replace(start_s=max(one.start_s + error_s, 0)) for one in EVENING.sentences]
    assert told(EVENING, late).stories == told(EVENING).stories


def test_the_publishers_chapters_win_and_get_their_own_opening_words():
    chapters = Chapter(0, "Money"), Chapter(round(starts_s(EVENING)[2]), "Art")
    structure = told(EVENING, chapters=chapters)
    assert [story.headline[:22] for story in structure.stories] == [
        "Money: The central ban",
        "Art: A painting by Ver",
    ]
    assert landings_s(structure, COARSE) == [structure.stories[1].start_s]


def test_what_is_said_before_the_first_chapter_is_a_story_too():
    structure = told(EVENING, chapters=[Chapter(round(starts_s(EVENING)[1]), "Ash")])
    assert [story.headline[:14] for story in structure.stories] == ["The central ba", "Ash: Thousands"]


def test_one_chapter_for_the_whole_file_overrules_nothing():
    assert told(EVENING, chapters=[Chapter(0, "Track 1")]).stories == told(EVENING).stories


def test_a_summary_plays_each_opening_whole_and_leaves_out_the_greeting():
    structure = told(MORNING)
    passages = choose_passages(replace(structure, duration_s=150))
    assert [passage.start_s for passage in passages] == [story.start_s for story in structure.stories]
    for passage, story in zip(passages, structure.stories, strict=True):
        assert passage.end_s == pytest.approx(story.opening_end_s, abs=0.2)


def test_talk_and_books_get_a_stop_every_few_minutes():
    talk = next(one for one in practice() if one.style == "talk")
    meanings = read(talk.sentences)
    for kind in ("news", "book"):
        times_s = [story.start_s for story in stories_in_text(talk.sentences, meanings, kind)]
        assert 2 <= len(times_s) <= 2 + talk.sentences[-1].end_s / 200
        assert min(np.diff(times_s[1:])) >= 90


@pytest.mark.parametrize(
    ("texts", "headline"),
    [
        (["Sport now.", "United have won.", "They lead."], "Sport now. United have won."),
        (["Rust 2", "It is out today, at last.", "More."], "Rust 2 It is out today, at last."),
        (
            ["The bridge at the harbour will be shut", "until the end of March.", "More."],
            "The bridge at the harbour will be shut until the end of March.",
        ),
        (["Red \x1b[31m and\u202e plain words are all here."], "Red [31m and plain words are all here."),
    ],
)
def test_a_headline_is_a_whole_opening_that_says_something(texts, headline):
    edges_s = np.cumsum([0, *(len(text) / 8 for text in texts)])
    said = [Sentence(a, b, "", text) for (a, b), text in zip(pairwise(edges_s), texts, strict=True)]
    assert story_from(0, said).headline == headline


def words(text):
    """A word lasts 0.4 s, and each `|` is a pause of 0.4 s."""
    timed = [Word(n * 0.4, (n + 1) * 0.4, f" {word}", "en") for n, word in enumerate(text.split())]
    return [word for word in timed if word.text != " |"]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Gov. Lee saw Godzilla vs. Kong on Nov. 3. It was long.", 2),
        ("He said no more | The markets fell today.", 2),  # Whisper left out the stop.
        ("Ann Lee, in London, | markets fell again today.", 2),
        ("He said that | the markets fell today.", 1),
        ("The US. | President spoke to them today.", 1),
    ],
)
def test_a_story_may_begin_after_a_stop_or_where_one_seems_to_be_missing(text, count):
    said = words(text)
    pauses = tuple(Span(a.end_s, b.start_s) for a, b in pairwise(said) if b.start_s > a.end_s + 0.1)
    assert len(pieces(said, Structure(duration_s=60, pauses=pauses))) == count


def test_a_very_short_first_word_belongs_to_the_voice_that_says_it():
    said = [Word(0, 1, " Hello.", "en"), Word(2, 2.06, " The", "en"), Word(2.06, 3, " end.", "en")]
    found = [(one.speaker, one.text) for one, _ in sentences(said, [Turn(0, 1, "S1"), Turn(2, 3, "S2")])]
    assert found == [("S1", "Hello."), ("S2", "The end.")]


def test_words_without_stops_are_cut_at_their_longest_pause():
    first, second = sentences(words("one " * 30 + "| " + "two " * 40), ())
    assert ({*first[0].text.split()}, {*second[0].text.split()}) == ({"one"}, {"two"})


TEXTS = [one.text for one in EVENING.sentences] + ["", "...", "\u266a", "a " * 900, "Yeah."]
cached_read = cache(lambda texts: read([Sentence(0, 0, "", text) for text in texts]))


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.floats(0, 70), st.sampled_from(TEXTS)), min_size=1, max_size=7),
    st.lists(st.floats(0, 45), max_size=3),
    st.sampled_from(["news", "podcast", "book"]),
)
def test_any_words_give_a_sound_structure_whose_stories_start_at_its_points(timed, marks_s, kind):
    said = [Sentence(time_s, time_s + 3, "", text) for time_s, text in sorted(timed)]
    before, loudness_db = sound_of(EVENING, [Chapter(time_s, "Part") for time_s in sorted(marks_s)])
    structure = with_stories(before, loudness_db, said, cached_read(tuple(one.text for one in said)), kind)
    assert Structure.from_bytes(structure.to_bytes()) == structure
    times_s = [story.start_s for story in structure.stories]
    assert times_s == sorted(set(times_s)) != []
    assert set(times_s) <= {0, *(one.time_s for one in structure.points if one.salience >= COARSE.threshold)}
    assert all(one.start_s <= one.opening_end_s <= structure.duration_s for one in structure.stories)
