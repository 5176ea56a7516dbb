"""More on this, stories that are followed, and those that have been told."""

from dataclasses import replace

import pytest

from newscomm_device.home import Home
from newscomm_device.player.meanings import Intent
from newscomm_device.player.messages import Cue, Hold, Key
from newscomm_device.store.journal import Journal
from newscomm_shared.links import Telling
from tests.device.test_dialog import tell
from tests.device.test_player import DAWN, NOON, SAGA, TALK, World, shelf_of

EARLY, LATE = Telling(DAWN.id, 0, 60), Telling(NOON.id, 60, 120)


@pytest.fixture
def world():
    return World(shelf_of(NOON, TALK, linked=(DAWN,))).do(23)


def test_more_names_the_programme_plays_the_story_and_returns(world):
    assert (world.do(Key.MORE).place, world.says) == (("talk", 120), ["talk"])
    assert (world.do(100, 100).place, world.says) == (("world noon", 20), ["world"])
    visited = world.state.history.of("talk")
    assert (visited.position_s, visited.verdict, visited.heard) == (0, "none", ((120, 300),))


def test_it_offers_each_unheard_one_in_turn_and_then_says_that_there_is_none(world):
    assert tell(world.do(Key.MORE, 200, "reboot"), Intent.MORE).place == (DAWN.id, 60)
    assert (world.do(Key.MORE).says, world.place) == (["no-more"], (DAWN.id, 60))
    assert world.do(Key.COARSE_BACK, Key.COARSE_FORWARD, Key.MORE).says == ["no-more"]


def test_back_returns_at_once_by_key_or_by_voice(world):
    assert world.do(Key.MORE, 30, Key.FINE_BACK).place == ("world noon", 20)
    assert tell(world.do(Key.MORE, 3), Intent.BACK).place == ("world noon", 20)


def test_a_power_cut_returns_to_the_place_and_the_telling_goes_on_when_asked_for(world):
    assert world.do(Key.MORE, 73, "reboot").place == ("world noon", 20)
    assert world.do(Key.MORE).place == ("talk", 190)


def test_a_press_just_after_a_story_means_that_story(world):
    assert tell(world.do(37.5), Intent.MORE).place == ("talk", 120)


def test_what_is_not_on_the_box_or_is_unchecked_or_damaged_is_passed_over(world):
    assert world.do(Key.MORE, "fail").says == ["damaged", "world"]
    assert World(shelf_of(NOON, linked=(DAWN,))).do(Key.MORE).place == (DAWN.id, 60)
    checked = replace(NOON, checked="list", files=NOON.files | {"marks": NOON.files["audio"]})
    assert World(shelf_of(checked, linked=(DAWN,), bleep_list="list")).do(Key.MORE).says == ["no-more"]


def test_a_told_story_plays_its_opening_and_back_plays_the_rest():
    world = World(shelf_of(NOON, TALK)).do(64, 2)
    assert world.place == ("world noon", 66)  # What would have told it has not been heard.
    assert (world.do(58.5, 0.6).place, world.cue) == (("talk", 0), Cue.SKIPPED)
    assert world.do(1, Key.FINE_BACK, 20).place == ("world noon", pytest.approx(145.1))


def test_a_story_is_told_once_its_other_telling_is_heard_unless_its_source_plays_repeats():
    for skips, position_s in ((True, 120), (False, 64.9)):
        world = World(shelf_of(replace(NOON, skip_repeats=skips), linked=(DAWN,))).do(Key.MORE, 60, 64.7, 0.2)
        assert world.place == ("world noon", pytest.approx(position_s))


def test_following_notes_the_story_and_can_be_undone(world):
    assert (tell(world, Intent.FOLLOW).says, world.state.listening.followed_s) == (["following"], (22,))
    assert tell(world, Intent.UNDO).state.listening.followed_s == ()
    assert tell(World(shelf_of(*SAGA)), Intent.FOLLOW).says == ["cannot-follow"]


def test_later_tellings_come_before_the_bulletin_which_then_does_not_repeat_them():
    world = World(shelf_of(*SAGA)).do(50, shelf_of(NOON, *SAGA, linked=(DAWN,), followed=((EARLY, LATE),)))
    assert (world.do(Key.NEXT).place, world.says) == ((DAWN.id, 0), ["followed", "world"])
    assert [world.do(time_s).place for time_s in (60, 60)] == [("world noon", 60), ("world noon", 0)]
    assert world.do(64.7, 0.2).place == ("world noon", 120)
    assert world.do(4.9, 0.2, "reboot").place == ("saga 1", 50)


def test_a_telling_with_no_bulletin_is_announced_and_comes_with_next_or_at_the_end_of_the_part():
    def waiting():
        return World(shelf_of(*SAGA)).do(50, shelf_of(*SAGA, linked=(DAWN,), followed=((EARLY,),)))

    assert waiting().says == waiting().do("reboot").says == ["bulletin"]
    assert (world := waiting().do(Key.NEXT)).place == (DAWN.id, 0)
    assert world.do(60).place == ("saga 1", 50)
    assert (world := waiting().do(550)).place == (DAWN.id, 0)
    assert world.do(60).place == waiting().do(Hold(Key.NEXT)).place == ("saga 2", 0)


def test_drop_stops_following_and_drops_nothing():
    world = World(shelf_of(*SAGA, linked=(DAWN,), followed=((EARLY,),))).do(3, Key.DROP)
    assert (world.says, world.state.history.of(DAWN.id).unfollowed_s) == (["unfollowed", "saga"], (0.01,))
    assert {one.verdict for one in world.state.history.recordings.values()} == {"none"}
    assert world.do(10, "reboot").says == []


def following():
    return World(shelf_of(*SAGA)).do(50, shelf_of(NOON, *SAGA, linked=(DAWN,), followed=((EARLY, LATE),)))


def test_a_story_heard_out_of_turn_is_not_repeated_after_a_restart_though_it_has_no_links():
    plain = replace(NOON, title="no links")
    world = World(shelf_of(plain, followed=((LATE,),))).do(60, "reboot", 64.7, 0.2)
    assert world.place == ("world noon", 120)


def test_drop_ends_all_of_a_story_s_tellings_and_can_be_undone_or_overruled():
    world = following().do(Key.NEXT, 3, Key.DROP, 2, "reboot")
    assert (world.state.visit, world.do(Key.NEXT, Key.NEXT).state.visit) == (None, None)
    world = following().do(Key.NEXT, Key.COARSE_FORWARD, 3, Key.DROP)
    assert tell(world, Intent.UNDO).state.history.of(NOON.id).unfollowed_s == ()
    listening = tell(
        following().do(Key.NEXT, Key.COARSE_FORWARD, Key.DROP, 62), Intent.FOLLOW
    ).state.listening
    assert 60 < listening.unfollowed_s[0] < listening.followed_s[0] < 120


def test_undo_in_a_skim_takes_back_a_follow(world):
    tell(tell(world.do(Key.SKIM), Intent.FOLLOW), Intent.UNDO)
    assert world.state.visit and world.state.listening.followed_s == ()


def test_no_telling_plays_after_a_later_one_was_heard():
    world = tell(following(), Intent.HEADLINES).do(Key.COARSE_FORWARD, Key.PLAY, 59, 70)
    assert world.place == ("saga 1", 50)


def test_followed_stories_do_not_come_before_a_place_that_was_asked_for():
    shelf = shelf_of(replace(NOON, topics={"tea": (130,)}), *SAGA, linked=(DAWN,), followed=((EARLY,),))
    assert tell(World(shelf_of(*SAGA)).do(50, shelf), Intent.FIND, "tea").place == ("world noon", 130)


def test_say_that_again_stays_in_the_telling(world):
    assert tell(world.do(Key.MORE, 35), Intent.SAY_AGAIN).place == ("talk", 150)


def test_sync_is_told_of_the_visited_recording_too(world, tmp_path):
    with (home := Home(tmp_path)).player_running():
        Journal(home).write(world.do(Key.MORE).state)
        assert home.playing_now() == ["world noon", "talk"]
