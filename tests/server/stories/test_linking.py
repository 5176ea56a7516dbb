"""Stories are stored and linked as they are found, with the real models."""

from newscomm_server.library import published, stories
from newscomm_server.words.transcript import Sentence
from newscomm_shared.links import ROLE, Links
from tests.server.stories.test_stage import drop_bulletin, switch_on

TEXTS = (
    "A volcano in southern Chile has erupted for the first time in ninety years, forcing thousands to flee.",
    "Six thousand people have fled their homes in the south of Chile, where a volcano is erupting.",
)


def test_found_stories_are_linked_and_so_are_those_of_an_older_library(server, generated):
    for name, seconds in (("One", 10), ("Two", 11)):
        (server.incoming / "podcasts" / name).mkdir()
        drop_bulletin(server, generated, seconds, f"podcasts/{name}")
    first, second = (file.id for file in server.scan().values())
    switch_on(server)
    for recording_id, text in zip((first, second), TEXTS, strict=True):
        published.save(server.library, recording_id, [Sentence(0.3, 9, "Ann", text)])
    server.scan()
    toc = server.toc()
    file = next(entry for entry in toc.entries if entry.id == first).files[ROLE]
    (story,) = Links.load(server.home.boxes / "car/outbox/media" / file.name).stories
    assert [one.recording for one in story.more] == [second]

    server.library.run("DELETE FROM stories")
    server.library.run("UPDATE jobs SET version = 1 WHERE stage = 'stories'")
    server.scan()
    assert len(stories.stories_of(server.library, first)) == 1
    assert server.toc().entries == toc.entries
