"""The admin starts a programme somewhere else."""

from dataclasses import replace

from newscomm_device.player.messages import Key
from tests.device.test_player import SAGA, TALK, World, shelf_of

STARTED = shelf_of(*SAGA[:2], replace(SAGA[2], opens=True), TALK)


def test_a_playing_box_goes_to_the_new_start_once():
    world = World(shelf_of(*SAGA, TALK)).do(20, STARTED)
    assert world.place == ("saga 3", 0)
    world.do(Key.PREVIOUS_PART, 20, STARTED, "reboot")
    assert world.place[0] == "saga 2"


def test_another_programme_plays_on_and_the_start_waits():
    world = World(shelf_of(*SAGA, TALK)).do(20, Key.NEXT, 20, STARTED)
    assert world.place[0] == "talk"
    assert world.do(Key.NEXT).place == ("saga 3", 0)
