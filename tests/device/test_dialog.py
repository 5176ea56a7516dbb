"""The dialog's rules and the notes on the card, with no recogniser."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from newscomm_device.home import Home
from newscomm_device.player.meanings import Intent, Meaning
from newscomm_device.player.messages import Key, Understood
from newscomm_device.store import notes
from newscomm_shared.prompts import PROMPTS
from newscomm_shared.toc import MediaFile
from tests.device.test_player import BOOK, NEWS, TALK, World, shelf_of


def tell(world, intent, value=None, **more):
    if not world.state.dialog:
        world.do(Key.TALK)
    world.send(Understood(world.state.take, Meaning(intent, value, **more), notes=("/a.flac",)))
    return world


def test_only_what_is_doubtful_is_confirmed():
    world = World(shelf_of(TALK, NEWS))
    assert tell(world, Intent.PLAY_NEWS, doubtful=True).says == ["sure-play_news"]
    assert tell(world, Intent.YES).place == ("news", 0)
    assert tell(world, Intent.PLAY_SOURCE, "series").place == ("talk", 0)


def test_a_doubtful_choice_is_named_before_it_is_confirmed():
    name = MediaFile("f" * 64 + ".opus", 1)
    world = World(shelf_of(TALK, replace(BOOK, episode=142, files=BOOK.files | {"title": name})))
    tell(world, Intent.PLAY_EPISODE, 142, doubtful=True)
    assert (world.sound.prompts[0], world.state.saying[1], world.place[0]) == (
        name.name,
        "sure-play_episode",
        "talk",
    )
    assert tell(world, Intent.YES).place[0] == "book"


def test_a_doubtful_yes_deletes_nothing():
    world = tell(tell(World(shelf_of(TALK, BOOK)), Intent.DELETE), Intent.YES, doubtful=True)
    assert (world.says, world.place[0]) == (["sorry", "sure-delete"], "talk")
    assert tell(world, Intent.YES).place[0] == "book"


def test_episodes_times_and_interests():
    world = World(shelf_of(TALK, replace(BOOK, episode=142, topics={"tea": (70, 300)})))
    assert tell(world, Intent.GO_TO, 122).place == ("talk", 120)
    assert tell(world, Intent.GO_TO, 6000).says == ["too-far"]
    assert [tell(world, Intent.FIND, "tea").place[1] for _ in range(3)] == [70, 300, 70]
    assert tell(tell(world.do(Key.NEXT), Intent.PLAY_EPISODE), Intent.VALUE, 142).place[0] == "book"


def test_notes_play_and_then_the_recording_goes_on():
    world = tell(World(shelf_of(TALK)), Intent.PLAY_NOTES)
    assert (world.sound.prompts, world.sound.entry) == (("/a.flac",), TALK)


@given(
    st.booleans(),
    st.lists(st.tuples(st.sampled_from(Intent), st.none() | st.integers(0, 999), st.booleans())),
)
def test_any_talk_leaves_the_player_sound(stocked, said):
    world = World(shelf_of(TALK, NEWS) if stocked else shelf_of())
    for intent, value, doubtful in said:
        if world.state.dialog and world.state.dialog.step == "note":
            intent = Intent.YES
        state = tell(world, intent, value, doubtful=doubtful).state
        assert 0 <= state.listening.position_s <= state.duration_s
        assert set(state.saying) <= {*PROMPTS, "title", "notes", "offered"}
        assert not state.dialog or state.mode == "paused"


def test_a_note_leaves_the_card_only_once_the_server_holds_it(tmp_path):
    home = Home(tmp_path)
    for number in range(12):
        notes.save_note(home, np.arange(1600) % 50, 16_000, "talk", number)
    unsent = notes.unsent(home, ()).notes
    assert [note.position_s for note in unsent] == list(range(12))

    held = [note.id for note in unsent[1:]]
    notes.forget(home, held)
    assert [note.position_s for note in notes.unsent(home, ()).notes] == [0, *range(2, 12)]
    assert notes.unsent(home, held).notes == unsent[:1]
