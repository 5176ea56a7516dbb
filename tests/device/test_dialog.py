"""The dialog's rules and the notes on the card, with no recogniser."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from newscomm_device.home import Home
from newscomm_device.player.dialog import HARMLESS, request
from newscomm_device.player.held_note import HeldNote
from newscomm_device.player.meanings import Intent, Meaning
from newscomm_device.player.messages import Key, Signal, Understood
from newscomm_device.store import notes
from newscomm_shared.prompts import PROMPTS
from newscomm_shared.toc import MediaFile
from tests.device.test_player import BOOK, DAWN, NEWS, NOON, SAGA, TALK, TOME, World, entry, shelf_of

NOTES = (HeldNote("/eggs", "shopping"), HeldNote("/idea", ""), HeldNote("/milk", "shopping"))


def tell(world, intent, value=None, **more):
    if not world.state.dialog:
        world.do(Key.TALK)
    world.send(Understood(world.state.take, Meaning(intent, value, **more), notes=NOTES))
    return world


def test_only_what_is_doubtful_is_confirmed():
    world = World(shelf_of(TALK, NEWS))
    assert tell(world, Intent.PLAY_NEWS, doubtful=True).says == ["sure-play_news"]
    assert tell(world, Intent.YES).place == ("news", 0)
    assert tell(world, Intent.PLAY_SOURCE, "talk").place == ("talk", 0)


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


def test_a_list_plays_note_by_note_and_then_the_recording_goes_on():
    world = tell(World(shelf_of(TALK)).do(25), Intent.PLAY_NOTES, "shopping")
    assert [world.says, world.do(1).says, world.do(1).says] == [
        ["list shopping", "/eggs"],
        ["/milk"],
        ["end-of-notes"],
    ]
    assert (world.do(1).sound.entry, world.place) == (TALK, ("talk", 25))
    assert tell(world, Intent.PLAY_NOTES, "films").says == ["empty-list"]


def test_the_jump_keys_step_through_notes_and_play_leaves_them():
    world = tell(World(shelf_of(TALK)), Intent.PLAY_NOTES)
    steps = (Key.FINE_FORWARD, Key.COARSE_FORWARD, Key.FINE_BACK, Key.RESTART, Key.COARSE_BACK)
    assert [world.do(key).says[0] for key in steps] == ["/idea", "/milk", "/idea", "/eggs", "/eggs"]
    assert (world.do(Key.PLAY).sound.entry, world.place) == (TALK, ("talk", 0))


def test_a_note_is_heard_quickly_before_it_is_deleted_and_any_key_saves_it():
    world = tell(World(shelf_of(TALK)), Intent.PLAY_NOTES, "shopping").do(Key.DROP)
    assert (world.says, world.sound.prompt_speed > 1.5, world.deleted) == (["deleting", "/eggs"], True, set())
    assert (world.do(Key.FINE_BACK).says, world.do(1).deleted) == (["kept", "/eggs"], set())
    assert (tell(world, Intent.DELETE).do(1).says, world.deleted) == (["deleted", "end-of-notes"], {"/milk"})
    assert world.do(1).state.listening.verdict == "none"
    assert not tell(world, Intent.UNDO).deleted


def test_switching_off_among_the_notes_deletes_none():
    world = tell(World(shelf_of(TALK)), Intent.PLAY_NOTES).do(Key.DROP, Signal.PAUSE, 5)
    assert (world.deleted, world.state.mode, world.sound) == (set(), "paused", None)


def test_a_note_is_taken_for_the_list_that_was_named():
    world = tell(World(shelf_of(TALK)), Intent.RECORD_NOTE, "shopping")
    assert world.says == ["list shopping", "dictate"]
    assert request(replace(world.state, saying=())).list_name == "shopping"


def test_a_source_opens_at_the_part_in_progress_and_not_at_one_that_was_touched():
    world = World(shelf_of(*SAGA, TALK)).do(Key.NEXT_PART, 100, Key.PREVIOUS_PART, 1, Key.NEXT, 20)
    assert tell(world, Intent.PLAY_SOURCE, "saga").place == ("saga 2", 100)


def test_my_book_is_the_one_that_was_last_listened_to():
    world = World(shelf_of(*SAGA, TOME, TALK)).do(20, Key.NEXT, 40, Key.NEXT, 20, Key.NEXT, 1, Key.PREVIOUS)
    assert tell(world, Intent.PLAY_BOOK).place == ("tome", 40)
    assert tell(World(shelf_of(TALK)), Intent.PLAY_BOOK).says == ["not-here"]


def test_asking_for_the_news_again_gives_the_other_bulletin():
    world = World(shelf_of(NEWS, entry("more", 40.0, "updatable"), TALK)).do(10)
    assert [tell(world, Intent.PLAY_NEWS).do(10).place[0] for _ in range(2)] == ["more", "news"]


def test_the_everyday_commands():
    world = World(shelf_of(TOME, *SAGA)).do(41)
    assert [tell(world, one).state.mode for one in (Intent.PAUSE, Intent.PAUSE, Intent.RESUME)] == [
        *["paused"] * 2,
        "playing",
    ]
    assert tell(world, Intent.SAY_AGAIN).place == ("tome", 30)
    assert tell(world, Intent.TIME_LEFT).says == ["left-25"]
    assert tell(world.do(1), Intent.SAY_AGAIN).says == ["left-25"]
    assert [tell(world, one).state.history.volume for one in (Intent.QUIETER, Intent.LOUDER)] == [8, 10]
    assert [tell(world, one).state.speed for one in (Intent.FASTER, Intent.NORMAL_SPEED)] == [1.25, 1]
    assert tell(world, Intent.MARK).state.listening.bookmarks_s == (30,)
    assert (tell(world, Intent.NEXT_CHAPTER).place, world.says) == (("tome", 300), ["ch2"])
    assert tell(world, Intent.NEXT).place == ("saga 1", 0)
    assert tell(world, Intent.NEXT_EPISODE).place == ("saga 2", 0)


@pytest.mark.parametrize(
    "key", [Key.DROP, Key.NEXT, Key.KEEP, Key.MARK, Key.SPEED, Key.RESTART, Key.NEXT_PART]
)
def test_undo_takes_back_the_last_press_even_after_a_pause(key):
    world = World(shelf_of(*SAGA, TALK)).do(40, key, 20, Key.PLAY)
    state = tell(world, Intent.UNDO).state
    moved = key not in (Key.KEEP, Key.MARK, Key.SPEED)
    assert (world.place, state.speed) == (("saga 1", 40 if moved else 60), 1)
    assert (state.listening.verdict, state.listening.kept, state.listening.bookmarks_s) == ("none", False, ())
    assert tell(world, Intent.UNDO).says == ["nothing-to-undo"]


def test_undo_reaches_neither_past_a_note_nor_to_an_old_deletion():
    world = tell(World(shelf_of(*SAGA)).do(Key.DROP), Intent.RECORD_NOTE)
    assert tell(tell(world, Intent.YES), Intent.UNDO).says == ["nothing-to-undo"]
    tell(world, Intent.PLAY_NOTES).do(Key.DROP, 1, Key.PLAY, 100)
    assert (tell(world, Intent.UNDO).says, world.deleted) == (["nothing-to-undo"], {"/eggs"})


def test_a_late_second_drop_takes_no_second_note():
    world = tell(World(shelf_of(TALK)), Intent.PLAY_NOTES).do(Key.DROP, 1, Key.DROP, 1, 1, 1)
    assert world.deleted == {"/eggs"}


def test_undo_does_not_reach_back_minutes():
    assert tell(World(shelf_of(TALK)).do(Key.FINE_FORWARD, 200), Intent.UNDO).says == ["nothing-to-undo"]


def test_every_command_that_may_be_doubted_has_its_question():
    answers = {Intent.CANCEL, Intent.YES, Intent.NO, Intent.VALUE, Intent.OTHER, Intent.SILENCE}
    assert {f"sure-{intent}" for intent in set(Intent) - answers - set(HARMLESS)} <= PROMPTS.keys()


@given(
    st.booleans(),
    st.lists(st.tuples(st.sampled_from(Intent), st.none() | st.integers(0, 999), st.booleans())),
)
def test_any_talk_leaves_the_player_sound(stocked, said):
    world = World(shelf_of(NOON, TALK, NEWS, linked=(DAWN,)) if stocked else shelf_of())
    for intent, value, doubtful in said:
        if world.state.dialog and world.state.dialog.step == "note":
            intent = Intent.YES
        state = tell(world, intent, value, doubtful=doubtful).state
        assert 0 <= state.listening.position_s <= state.duration_s
        assert set(state.saying) - {f"list {one}" for _, one, _ in said} <= {
            *PROMPTS,
            "title",
            "note",
            "offered",
            "programme",
            "part",
        }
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
