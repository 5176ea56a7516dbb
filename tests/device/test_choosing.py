"""Between recordings: programmes in a ring, each with a place, and the news that interrupts them."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscomm_device.display.screen import compose
from newscomm_device.player.messages import Hold, Key, Signal
from newscomm_shared.structure import Chapter
from newscomm_shared.usage import Listening
from tests.device.test_player import NEWS, SAGA, TALK, TOME, World, entry, shelf_of

SHOWS = [entry(f"{show} {number}", 300.0) for show in ("ants", "bees", "cats") for number in (1, 2, 3)]
SERIES = (*SHOWS, *SAGA)


def bulletin(hour, source="world", **more):
    return entry(f"{source} {hour}", 40.0, "updatable", **more)


def ids(world, *keys):
    return [world.do(key).place[0] for key in keys]


def test_next_goes_by_programme_to_where_each_was_left():
    world = World(shelf_of(*SERIES)).do(Key.NEXT_PART, 50)
    assert ids(world, *[Key.NEXT] * 4) == ["bees 1", "cats 1", "saga 1", "ants 2"]
    assert world.place[1] == 50
    assert ids(world, Key.PREVIOUS, Key.NEXT) == ["saga 1", "ants 2"]


def test_the_order_outlasts_a_sync_that_raises_an_episode_and_needs_no_help_from_an_older_server():
    for order in (("ants", "bees", "cats", "saga"), ()):
        world = World(shelf_of(*SERIES)).do(10, shelf_of(SHOWS[7], *SAGA, *SHOWS[:7], programmes=order))
        assert ids(world, *[Key.NEXT] * 3) == ["bees 1", "cats 2", "saga 1"]


def test_only_what_the_driver_does_not_know_is_said():
    world = World(shelf_of(*SHOWS[:6])).do(20)
    says = [world.do(key).says for key in (Key.NEXT, Key.NEXT_PART, Key.PREVIOUS)]
    assert says == [["bees", "1"], ["2"], ["ants"]]


def test_the_part_keys_stop_at_each_end_and_say_so():
    world = World(shelf_of(*SAGA, TALK))
    assert world.do(Key.PREVIOUS_PART).says == ["first-part"]
    assert (ids(world, *[Key.NEXT_PART] * 3), world.says) == (["saga 2", "saga 3", "saga 3"], ["last-part"])


def test_a_hold_is_the_part_key_and_leaves_no_trace_of_its_tap():
    world = World(shelf_of(*SAGA, TALK)).do(100, shelf_of(NEWS, *SAGA, TALK), Hold(Key.NEXT))
    assert (world.place, world.says) == (("saga 2", 0), ["2"])
    assert replace(world.state.history.of("news"), counter=0) == Listening()
    assert world.do(Hold(Key.PREVIOUS)).place == ("saga 1", 100)
    assert world.do(Key.NEXT).place == ("news", 0)


def test_a_hold_whose_tap_only_ended_a_dialog_does_nothing():
    assert World(shelf_of(*SAGA, TALK)).do(Key.NEXT, 9, Key.TALK, Hold(Key.NEXT)).place[0] == "talk"


def test_chapters_are_spoken_and_shown_and_the_one_that_was_left_keeps_its_place():
    world = World(shelf_of(TOME, TALK)).do(130, Hold(Key.NEXT), Hold(Key.NEXT))
    assert (world.place[1], world.says, compose(world.state)[0].strip()) == (600, ["ch3"], "tome: ch3")
    assert [world.do(1, Key.PREVIOUS_PART).place[1] for _ in range(2)] == [300, 130]
    assert world.do(200, Key.PREVIOUS_PART).place[1] == 300


@pytest.mark.parametrize("more", [(), ("reboot",)])
def test_an_interruption_returns(more):
    world = World(shelf_of(*SERIES)).do(Key.PREVIOUS, Key.NEXT_PART, 120, shelf_of(bulletin(9), *SERIES))
    assert (world.do(Key.NEXT).says, world.do(10, *more, 40).place) == (["world", "9"], ("saga 2", 120))


def test_news_between_two_parts_returns_to_the_second_even_if_the_first_has_gone():
    world = World(shelf_of(*SAGA, TALK)).do(60, Key.NEXT_PART, shelf_of(NEWS, *SAGA, TALK), 300, 300)
    assert world.place[0] == "news"
    assert world.do(shelf_of(NEWS, SAGA[0], SAGA[2], TALK), "reboot", 40).place == ("saga 3", 0)


@pytest.mark.parametrize("key", [Key.NEXT, Key.PREVIOUS, Key.DROP])
def test_leaving_a_bulletin_that_came_by_itself_goes_back(key):
    world = World(shelf_of(*SERIES)).do(Key.NEXT, 20, shelf_of(NEWS, *SERIES), 300, 3)
    assert ids(world, 0, key) == ["news", "bees 2"]


def test_a_fresh_bulletin_is_announced_at_power_on_and_after_a_parked_sync_but_only_once():
    world = World(shelf_of(TOME)).do(50, Signal.PAUSE, shelf_of(NEWS, TOME))
    assert (world.says, world.do(Signal.RESUME).says) == ([], ["bulletin"])
    assert world.do(5, Key.PLAY, Key.PLAY).says == world.do(shelf_of(NEWS, TOME, TALK)).says == []
    assert (world.do("reboot").says, world.place[0]) == (["bulletin"], "tome")
    assert world.do(Key.NEXT, 20, Key.PREVIOUS, "reboot").says == []


def test_two_news_sources_with_one_name_both_play():
    twin = replace(bulletin(8), source_id="another")
    assert ids(World(shelf_of(bulletin(9), twin, TALK)), 0, 40, 40) == ["world 9", "world 8", "talk"]


def test_a_daily_opens_at_its_newest_and_then_goes_on_with_what_was_begun():
    monday, tuesday = (entry(f"daily {day}", 300.0, newest_first=True) for day in ("mon", "tue"))
    world = World(shelf_of(monday, TALK)).do(100, Key.NEXT, 20, shelf_of(tuesday, monday, TALK), Key.NEXT)
    assert (world.place, world.do(300).place) == (("daily tue", 0), ("daily mon", 100))


@pytest.mark.parametrize("book", [[TOME], SAGA], ids=["one file", "three"])
@pytest.mark.parametrize("pace_s", [0, 4, 8, 35])
def test_jumping_off_the_end_of_an_unheard_book_leads_back_to_the_place(book, pace_s):
    world = World(shelf_of(*book, TALK)).do(45)
    for press in range(40):
        if world.do(Key.COARSE_FORWARD).says == ["end-of-book"]:
            break
        if world.do(pace_s if press % 3 == 0 else 0).says == ["end-of-book"]:
            break
    assert world.place == (book[0].id, pytest.approx(45, abs=5))
    assert {world.state.history.of(part.id).verdict for part in book} == {"none"}


def test_a_book_that_is_jumped_through_and_runs_out_is_not_finished_either():
    world = World(shelf_of(entry("thin", 130.0, book=True), TALK)).do(20, *[Key.COARSE_FORWARD] * 2, 11)
    assert (world.place, world.state.listening.verdict) == (("thin", 20), "none")


def test_to_hear_the_last_chapter_finishes_a_book_only_if_it_is_a_real_sitting():
    def after(last_s):
        book = replace(TOME, chapters=(Chapter(0, "story"), Chapter(1500 - last_s, "end")))
        return World(shelf_of(book, TALK)).do(12, Key.NEXT_PART, last_s - 1, 1).place

    assert (after(60), after(400)) == (("tome", 10), ("talk", 0))


@pytest.mark.parametrize("more", [(), ("reboot",)])
def test_a_peek_at_the_chapters_keeps_the_place(more):
    world = World(shelf_of(TOME, TALK)).do(130, Key.NEXT_PART, 1, Key.NEXT_PART, 1, *more, Key.NEXT, 8)
    assert world.do(Key.PREVIOUS).place == ("tome", 130)


def test_a_prompt_leaves_time_for_one_name_and_a_dropped_book_is_called_that():
    assert World(shelf_of(TOME, *SHOWS)).do(Key.DROP).says == ["book-dropped", "ants"]


def test_a_part_that_is_mostly_heard_is_finished_by_a_jump():
    world = World(shelf_of(*SAGA)).do(570, Key.COARSE_FORWARD)
    assert (world.place[0], world.state.history.of("saga 1").verdict) == ("saga 2", "heard")


@pytest.mark.parametrize("first", [(), (Key.PLAY,)], ids=["playing", "paused"])
def test_a_backlog_is_cleared_at_the_pace_of_its_names(first):
    world = World(shelf_of(*SHOWS[:3], TALK)).do(shelf_of(NEWS, *SHOWS[:3], TALK), *first)
    for _ in range(3):
        world.do(Key.DROP).now_s += 5.1  # Spent on the names.
    assert [world.state.history.of(one.id).verdict for one in (*SHOWS[:3], NEWS)] == [
        *["dropped"] * 3,
        "none",
    ]


@pytest.mark.parametrize(("days", "start_s"), [(1, 200), (3, 170), (30, 140)])
def test_after_days_away_a_book_goes_further_back_but_only_once(days, start_s):
    world = World(shelf_of(TOME, day=100)).do(203)
    world.shelf = shelf_of(TOME, day=100 + days)
    assert world.do("reboot").place[1] == world.do("reboot").place[1] == start_s


def test_the_date_may_come_just_after_power_on_but_never_moves_a_listener_who_has_settled():
    def after(listened_s, first=TOME):
        world = World(shelf_of(first, day=100)).do(200, "reboot", listened_s)
        return world.do(shelf_of(first, day=104)).place[1]

    assert (after(12), after(100), after(12, TALK)) == (170, 300, 212)


moves = st.sampled_from(
    [Key.NEXT, Key.PREVIOUS, Hold(Key.NEXT), Hold(Key.PREVIOUS), Key.COARSE_FORWARD, "reboot"]
)
drives = st.lists(st.one_of(moves, moves, st.sampled_from([1, 8, 45, 200]), st.just("news")), max_size=25)


def driven(drive):
    world = World(shelf_of(bulletin(0), *SERIES))
    for hour, action in enumerate(drive, 1):
        world.do(shelf_of(bulletin(hour), *SERIES) if action == "news" else action)
    return world


@settings(max_examples=200)
@given(drives, st.sampled_from([0, 2, 12]))
def test_four_presses_of_next_reach_each_of_five_programmes(drive, pace_s):
    world = driven(drive)
    if world.state.current not in world.state.entries:  # A replaced bulletin leads to its successor.
        assert world.do(Key.NEXT).state.current.is_news
    reached = {world.state.current.source}
    for _ in range(4):
        reached.add(world.do(Key.NEXT).state.current.source)
        if world.state.duration_s - world.state.position_s > pace_s:
            world.do(pace_s)
    assert len(reached) == 5


@settings(max_examples=200)
@given(drives, st.sampled_from([40, Key.DROP, Key.PREVIOUS]), st.booleans())
def test_an_interrupted_recording_is_come_back_to(drive, ending, power_cut):
    world = driven(drive).do(6)
    if world.state.current.is_news or world.state.mode != "playing":
        return
    interrupted, left_s = world.place
    assert world.do(shelf_of(bulletin(99), *SERIES), Key.NEXT).place[0] == "world 99"
    world.do(*["reboot"] * (power_cut and ending is not Key.PREVIOUS), ending)
    assert world.place == (interrupted, pytest.approx(left_s - 7.5, abs=7.5))
