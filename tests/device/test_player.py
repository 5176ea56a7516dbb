from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscomm_device.player.history import History
from newscomm_device.player.machine import step
from newscomm_device.player.meanings import Intent, Meaning
from newscomm_device.player.messages import (
    HOLDS,
    Cue,
    DeleteNote,
    Heard,
    Hold,
    Hush,
    Key,
    Load,
    Loaded,
    Peek,
    Peeked,
    Play,
    PoweredOn,
    Recalled,
    Save,
    Shelved,
    Signal,
    Trouble,
    Understood,
)
from newscomm_device.player.shelf import Shelf
from newscomm_device.player.state import State
from newscomm_shared.links import LinkedStory, Telling
from newscomm_shared.prompts import PROMPTS
from newscomm_shared.structure import Chapter, Point, Span, Story, Structure
from newscomm_shared.toc import Entry, MediaFile

WORDS = {}
LINKS = {}  # By title.


def speech(words):
    file = MediaFile(f"{words.encode().hex():0>64}.opus", 1)
    WORDS[file.name] = words
    return file


def entry(name, duration_s, kind="series", **more):
    """A name such as "saga 2" is a part of a programme, which has short names."""
    source, _, part = name.partition(" ")
    files = dict.fromkeys(("audio", "structure", "title"), speech(name))
    files |= {"programme": speech(source), "part": speech(part)} if part else {}
    files |= {f"chapter-{index}": speech(one.title) for index, one in enumerate(more.get("chapters", ()))}
    more = {"source": source, "source_id": source} | more
    return Entry(id=name, kind=kind, title=name, duration_s=duration_s, files=files, **more)


def shelf_of(*entries, **more):
    programmes = tuple(dict.fromkeys(entry.programme for entry in entries))
    prompts = {name: speech(name) for name in (*PROMPTS, "list shopping")}
    return Shelf(**{"entries": entries, "programmes": programmes, "prompts": prompts} | more)


def structure_of(entry):
    """A sentence every 10 s, a breath half-way, and a story every minute. Dated ones have words."""
    times_s = range(5, min(int(entry.duration_s), 2000), 5)
    points = tuple(Point(s, 0.1 if s % 10 else 0.3 if s % 60 else 0.9) for s in times_s)
    starts_s = range(0, min(int(entry.duration_s), 2000), 60) if entry.published else ()
    stories = tuple(Story(s, s + 4.85, f"Story {s // 60}") for s in starts_s)
    return Structure(
        duration_s=entry.duration_s, points=points, silences=(Span(1, 1.6), Span(7, 10)), stories=stories
    )


NEWS, BLIP = entry("news", 40.0, "updatable"), entry("blip", 0.5, "updatable")
TALK, BOOK = entry("talk", 600.0, speed=1.0), entry("book", 72_000.0, speed=1.5, shorten_pauses=True)
SAGA = [entry(f"saga {number}", 600.0, book=True) for number in (1, 2, 3)]
TOME = entry("tome", 1500.0, book=True, chapters=tuple(Chapter(300 * n, f"ch{n + 1}") for n in range(5)))
NOON = entry("world noon", 180.0, "updatable", published=2, skip_repeats=True)
DAWN = entry("world dawn", 180.0, published=1)
LINKS[NOON.title] = (
    LinkedStory(
        start_s=0, opening_end_s=5, end_s=60, more=(Telling("talk", 120, 300), Telling(DAWN.id, 60, 120))
    ),
    LinkedStory(start_s=60, opening_end_s=65, end_s=120, told_by=(Telling(DAWN.id, 60, 120),)),
    LinkedStory(start_s=120, opening_end_s=125, end_s=180, told=True),
)
shelves = st.builds(
    lambda some, day, followed: shelf_of(*some, day=day, linked=(DAWN,), followed=(tuple(followed),)),
    st.lists(st.sampled_from([NEWS, BLIP, NOON, TALK, BOOK, *SAGA, TOME]), unique_by=id),
    st.integers(100, 120),
    st.lists(st.sampled_from([Telling(DAWN.id, 0, 60), Telling(NOON.id, 60, 120)]), unique=True),
)
keys, holds = st.sampled_from(Key), st.builds(Hold, st.sampled_from(list(HOLDS)))
actions = st.one_of(
    *(keys, keys, keys, holds, st.floats(0, 6), st.floats(0, 50), shelves),
    st.sampled_from([*Signal, Trouble("card-full"), "fail", "reboot"]),
)


class World:
    """Carries out effects the way the loop and the renderer do. A number is time passing."""

    def __init__(self, shelf):
        self.shelf, self.saved, self.now_s, self.deleted = shelf, State(), 0.0, set()
        self.boot()

    def boot(self):
        history = replace(
            self.saved.history, left_s=self.saved.way.left_s if self.saved.way.passing else None
        )
        self.state, self.sound = State(history=History.from_bytes(history.to_bytes())), None
        self.send(PoweredOn(self.shelf, self.saved.current.id if self.saved.current else ""))

    def send(self, event):
        self.state, effects = step(self.state, event, self.now_s)
        for effect in effects:
            match effect:
                case Play() | Hush():
                    self.sound = effect if isinstance(effect, Play) else None
                case Cue():
                    self.cue = effect
                case Load(entry):
                    self.send(Loaded(structure_of(entry)))
                    self.send(Recalled((), (), LINKS.get(entry.title, ())))
                case Peek(entry):
                    self.send(Peeked(Loaded(structure_of(entry)), LINKS.get(entry.title, ())))
                case Save():
                    self.saved = self.state
                case DeleteNote(path, undo):
                    (self.deleted.remove if undo else self.deleted.add)(path)

    def do(self, *actions):
        for action in actions:
            self.cue = None
            self.now_s += action if isinstance(action, int | float) else 0
            if isinstance(action, Hold):
                self.do(action.key, 0.6)
                self.send(action)
            elif isinstance(action, Key | Signal) or (isinstance(action, Trouble) and not self.state.dialog):
                self.send(action)
            elif self.state.dialog and not isinstance(action, str):
                self.send(Understood(self.state.take, Meaning(Intent.SILENCE)))
            elif isinstance(action, Shelf):
                self.shelf = action
                self.send(Shelved(action))
            elif action == "reboot":
                self.boot()
            elif self.sound and not self.sound.entry:
                sound, self.sound = self.sound, None
                self.send(Heard(sound.take, sound.position_s, "ended"))
            elif self.sound and action == "fail":
                self.send(Heard(self.sound.take, self.sound.position_s, "failed"))
            elif self.sound:
                self.sound = replace(self.sound, position_s=self.sound.position_s + action, prompts=())
                end_s = self.sound.skips[-1].start_s if self.state.visit else self.sound.entry.duration_s
                ended = self.sound.position_s >= end_s
                self.send(Heard(self.sound.take, self.sound.position_s, "ended" if ended else "sounding"))
        return self

    @property
    def place(self):
        return self.state.shown.id, self.state.shown_s

    @property
    def says(self):
        return [WORDS.get(name, name) for name in self.sound.prompts] if self.sound else []


@pytest.fixture
def world():
    return World(shelf_of(TALK, BOOK))


@settings(max_examples=300)
@given(shelves, st.lists(actions, min_size=10, max_size=50))
def test_any_use_leaves_the_player_sound(shelf, script):
    world = World(shelf)
    for action in script:
        before = world.state
        state = world.do(action).state

        assert 0 <= state.listening.position_s <= state.duration_s
        assert bool(world.sound and world.sound.entry) == (state.mode == "playing")
        if state.mode == "playing":
            end_s = state.visit.span.end_s if state.visit else state.duration_s
            assert (world.sound.entry, min(world.sound.position_s, end_s)) == (state.shown, state.shown_s)
            assert state.structure.duration_s == state.duration_s or not state.current
        if isinstance(action, Key):
            assert world.cue
        for entry_id, listening in state.history.recordings.items():
            assert abs(listening.position_s - world.saved.history.of(entry_id).position_s) <= 5
            if action != "reboot" and listening != before.history.of(entry_id):
                assert listening.counter > before.history.counter
        if (
            state.current
            and state.current == before.current
            and not (before.dialog or before.visit or state.visit)
        ):
            if action in (Key.FINE_FORWARD, Key.COARSE_FORWARD) and before.mode != "waiting":
                assert state.position_s > before.position_s or state.saying == ("end-of-book",)
            if action in (Key.FINE_BACK, Key.COARSE_BACK) and not before.undo:
                assert state.position_s < before.position_s or state.position_s == 0


@given(st.floats(100, 500), st.lists(st.floats(0, 4.9), min_size=8, max_size=8), st.booleans())
def test_repeated_back_never_sticks(start_s, waits_s, coarse):
    world, landings_s = World(shelf_of(TALK)).do(start_s), []
    for wait_s in waits_s:
        landings_s.append(world.do(Key.COARSE_BACK if coarse else Key.FINE_BACK).place[1])
        world.do(wait_s)
    assert landings_s == sorted(set(landings_s) - {0}, reverse=True) + [0] * landings_s.count(0)


def test_a_late_report_from_before_a_jump_is_ignored(world):
    take = world.sound.take
    world.do(Key.FINE_FORWARD).send(Heard(take, 600.0, "ended"))
    assert (world.place, world.state.mode) == (("talk", 10), "playing")


def test_power_on_resumes_at_the_start_of_the_sentence_without_talk(world):
    assert world.do(28, "reboot").place == ("talk", 20)
    assert world.says == []


def test_choosing_speaks_the_name_and_any_press_cuts_it_short(world):
    assert world.do(26, Key.NEXT).says == ["book"]
    assert world.do(Key.VOLUME_DOWN).says == []
    assert world.do(Key.PREVIOUS).place == ("talk", 25)


def test_quick_presses_add_up_and_back_undoes_each(world):
    assert world.do(3, Key.FINE_FORWARD, Key.FINE_FORWARD, Key.COARSE_FORWARD).place == ("talk", 60)
    assert [world.do(1, Key.FINE_BACK).place[1] for _ in range(4)] == [20, 10, 3, 0]


def test_back_undoes_only_soon_after(world):
    assert world.do(3, Key.COARSE_FORWARD, 4, Key.FINE_BACK).place == ("talk", 60)


def test_back_undoes_restart_even_if_that_was_pressed_twice(world):
    assert world.do(333, Key.RESTART, 1, Key.RESTART, 1, Key.COARSE_BACK).place == ("talk", 333)


def test_back_undoes_a_jump_out_of_the_recording(world):
    assert world.do(587, Key.COARSE_FORWARD).place == ("book", 0)
    assert world.do(Key.COARSE_BACK).place == ("talk", 587)
    assert world.state.listening.verdict == "none"


def test_a_second_press_of_drop_undoes_it(world):
    assert world.do(33, Key.KEEP, Key.DROP).says == ["dropped", "book"]
    assert world.do(2, Key.DROP).place == ("talk", 30)  # The start of the phrase.
    assert (world.state.listening.verdict, world.state.listening.kept) == ("none", True)
    assert world.do(Key.DROP, 30, Key.DROP).says == ["dropped", "nothing-new"]


def test_a_bulletin_is_announced_and_plays_next_and_then_the_order_goes_on():
    other = entry("other", 50.0)
    world = World(shelf_of(other, TALK, BOOK)).do(Key.NEXT, 14, shelf_of(NEWS, other, TALK, BOOK))
    assert (world.says, world.place) == (["bulletin"], ("talk", 10))
    assert world.do(600).place == ("news", 0)
    assert world.do(40).place == ("book", 0)


def test_a_late_spoken_title_does_not_interrupt():
    untitled = replace(TALK, files={role: TALK.files[role] for role in ("audio", "structure")})
    world = World(shelf_of(untitled)).do(14)
    take = world.sound.take
    assert world.do(shelf_of(TALK)).sound.take == take


def test_speed_is_per_source_and_the_key_overrides_it_until_the_server_changes_it(world):
    assert world.do(Key.NEXT).sound.speed == 1.5
    assert world.do(Key.SPEED, "reboot").sound.speed == 1.75
    assert world.do(shelf_of(replace(BOOK, speed=1.25))).sound.speed == 1.25


def test_only_long_silences_are_shortened_and_only_on_request(world):
    assert world.sound.skips == ()
    assert world.do(Key.NEXT).sound.skips == (Span(7.5, 9.5),)


def test_mark_bookmarks_the_sentence(world):
    assert world.do(27, Key.MARK, 3.5, Key.MARK).state.listening.bookmarks_s == (20,)


def test_damage_is_told_aloud_and_reported_to_sync(world):
    assert world.do("fail").says == ["damaged", "book"]
    assert world.state.history.damaged == ("talk",)
    assert world.state.history.of("talk").verdict == "none"
