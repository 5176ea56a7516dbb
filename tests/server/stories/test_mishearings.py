import pytest

from newscomm_server.stories.novelty import is_all_known

HEARD = """Dr. Helen Pollard, an expert in pediatric medicine, says the clinic in Iran was irresponsible.
It has hired 15 guards since Monday, but the wards are not safe.
She told the inquiry that Governor Hartono has met a few of the nurses."""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Pollard", "Palad"),
        ("pediatric", "PDA trick"),
        ("Hartono", "Hard Tono"),
        ("Dr. Helen Pollard, an", "Dr.\nHelen Palad.\nAn"),
        (
            "irresponsible.\nIt has hired 15 guards since",
            "irresponsible, it has hired fifteen guards.\nSince",
        ),
        ("the clinic", "a clinic"),
        ("nurses.", "nurses.\nReporting by remote.\nI'm Olive Grant."),
        ("nurses.", "nurses.\nZorvia Shaqli London."),
        ("nurses.", "nurses.\nYou're listening to Harbour Radio."),
        ("It has", "Olive Grant reports, it has"),
    ],
)
def test_one_script_heard_two_ways_adds_nothing(old, new):
    assert is_all_known(HEARD.replace(old, new), HEARD)
    assert is_all_known(HEARD, HEARD.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("irresponsible", "responsible"),
        ("irresponsible", "a responsible"),
        ("Iran", "Iraq"),
        ("hired", "fired"),
        ("15", "50"),
        ("Monday", "Sunday"),
        ("not safe", "now safe"),
        ("Hartono", "Santoso"),
        ("Hartono has met", "Hartonno has hit"),
        ("nurses.", "nurses.\nI'm Olive Grant, and the clinic has closed."),
        ("nurses.", "nurses.\nThis is bad news."),
        ("nurses.", "nurses.\nGovernor Hartono Resigns."),
        ("nurses.", "nurses.\nOlive Grant reports, the clinic has closed."),
    ],
)
def test_a_change_among_mishearings_is_news(old, new):
    assert not is_all_known(HEARD.replace("Pollard", "Palad").replace(old, new), HEARD)


def test_names_that_sound_alike_may_not_change_places():
    told = "The police said that {} has been attacked by {} in the town."
    assert not is_all_known(told.format("Zorvath", "Sorvat"), told.format("Sorvat", "Zorvath"))


@pytest.mark.parametrize(
    ("heard", "story"),
    [
        (
            "She has led the country for six years, and elections expected in May.",
            "An election has been called in May.",
        ),
        (
            "A storm is approaching the coast of Florida, the governor has ordered people to leave.",
            "A storm has hit the coast of Florida.",
        ),
        (
            "Talks are continuing, the union has threatened to close the schools from Wednesday.",
            "The union will close the schools from Wednesday.",
        ),
    ],
)
def test_what_was_only_expected_is_news_though_sentences_ran_together(heard, story):
    assert not is_all_known(story, heard)
