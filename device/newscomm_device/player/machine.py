"""One step of the player: a state and an event in, a state and its effects out."""

from collections.abc import Iterator
from dataclasses import replace

from newscomm_device.player import dialog, during_visits, more, review
from newscomm_device.player.arriving import listening_on, names_of
from newscomm_device.player.keys import hold, playing_on, press
from newscomm_device.player.messages import (
    Cue,
    DeleteNote,
    Effect,
    Event,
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
    Revised,
    Save,
    Shelved,
    Signal,
    Tell,
    Trouble,
    Understood,
)
from newscomm_device.player.onward import finishing, skipping_damage
from newscomm_device.player.pauses import skips_for
from newscomm_device.player.repeats import pass_over, recall
from newscomm_device.player.shelf_changes import follow_shelf, resume, revise
from newscomm_device.player.state import NOTE, OFFERED, State, must_reload
from newscomm_device.player.visits import returning
from newscomm_shared.jumps import sentence_start_s
from newscomm_shared.structure import Span, join_spans
from newscomm_shared.toc import PART, PROGRAMME

SAVE_EVERY_S = 4.4  # With the time between reports, a power cut costs under 5 s at any speed.
SHORTFALL_S = 2.0  # Audio that ends earlier than this is damaged, and must not count as heard.
QUICK_TO_LOAD_S = 3 * 3600  # The old sound covers the loading of a recording up to this long.


def step(state: State, event: Event, now_s: float) -> tuple[State, list[Effect]]:
    after = _react(replace(state, notice="", cue=None, restored_note="", now_s=now_s), event)
    if state.followed or after.followed:
        after = _bringing_forward(state, after, event)
    if after.notice:
        after = replace(after, headline="")
    return after, list(_effects(state, after, event))


def _bringing_forward(before: State, after: State, event: Event) -> State:
    """Stories that are followed play ahead of a bulletin, and whenever the box has moved on by itself."""
    if (
        before.visit
        or after.visit
        or after.dialog
        or after.mode == "paused"
        or after.came_back
        or after.way.left_s is not None
    ):
        return after
    if after.mode == "waiting":
        is_due = before.mode != "waiting" or isinstance(event, Shelved | PoweredOn)
    else:
        assert after.current
        is_new = not before.current or before.current.id != after.current.id
        is_due = is_new and (after.current.is_news or not after.way.chosen) and event is not Key.DROP
    return (more.following_up(after) if is_due else None) or after


def _react(state: State, event: Event) -> State:
    match event:
        case Heard() if state.review and not state.dialog:
            return review.note_ended(state) if (event.take, event.status) == (state.take, "ended") else state
        case Heard() if state.visit:
            return during_visits.hear(state, event)
        case Peeked():
            return during_visits.peeked(state, event)
        case Heard():
            return pass_over(state, _hear(state, event))
        case Understood():
            return dialog.understand(state, event)
        case Key() if state.dialog:
            return replace(dialog.cancel(state), last=state.last and state.last._replace(key=None))
        case Signal.PAUSE if state.dialog:
            return _react(dialog.cancel(state), event)
        case Signal.PAUSE if state.review:
            return _react(review.over(state), event)
        case Signal() | Hold() if state.dialog or state.review:
            return state
        case Key.TALK:
            return replace(dialog.begin(state), cue=Cue.TICK)
        case Key() if state.review:
            return replace(review.press(state, event), last=None)
        case Key() if state.visit:
            return during_visits.press(state, event)
        case Hold(key) if state.visit:
            return during_visits.hold(state, key)
        case Signal.RESUME if state.visit:
            return state if state.mode == "playing" else state.cut("playing")
        case Shelved() if state.visit:
            return _react(returning(state), event)
        case Key():
            return press(state, event)
        case Hold(key):
            return hold(state, key)
        case Signal.PAUSE if state.mode == "playing":
            return state.cut("paused")
        case Signal.RESUME if state.mode == "paused":
            return playing_on(state)
        case Signal.OUTPUT_BACK if state.mode == "playing":
            return state.from_the_sentence().cut(say=state.saying)
        case Signal():
            return state
        case Trouble(prompt):
            return state.from_the_sentence().cut(say=(prompt, *state.saying))
        case Loaded():
            return _use_loaded(state, event)
        case Revised(loaded):
            return revise(state, loaded)
        case Recalled():
            return recall(state, event)
        case Shelved(shelf):
            return follow_shelf(state, shelf)
        case PoweredOn(shelf, last_id):
            return resume(state, shelf, last_id)


def _effects(before: State, after: State, event: Event) -> Iterator[Effect]:
    """Sound comes first, because the rest can be slow."""
    entry, cut = after.current, after.take != before.take
    if after.cue:
        yield after.cue
    if entry and (before.current is None or must_reload(before.current, entry)):
        if entry.duration_s > QUICK_TO_LOAD_S:
            yield Hush()
        yield Load(entry)  # The take begins once the structure says where.
    elif after.visit and not after.visit.loaded:
        yield Peek(after.visit.entry)
    elif cut or isinstance(event, Loaded):
        yield _sound(after)
    if after.notice:
        yield Tell(after.notice)
    if after.deleted_note not in ("", before.deleted_note):
        yield DeleteNote(after.deleted_note)
    if after.restored_note:
        yield DeleteNote(after.restored_note, undo=True)
    due = after.shown_s // SAVE_EVERY_S != before.shown_s // SAVE_EVERY_S
    if cut or ((due or not isinstance(event, Heard)) and after.history is not before.history):
        yield Save()


def _sound(state: State) -> Play | Hush:
    entry = state.shown if state.mode == "playing" else None
    prompts = tuple(file for name in state.saying for file in _files_saying(state, name))
    if not (entry or prompts):
        return Hush()
    if (visit := state.visit) and visit.loaded:
        rest = Span(visit.span.end_s, visit.entry.duration_s + SHORTFALL_S)
        speed, bleeps = state.history.speed_of(visit.entry), visit.loaded.bleeps or ()
        return Play(state.take, entry, visit.position_s, prompts, speed, (rest,), bleeps)
    prompt_speed = review.QUICK if state.review and state.review.deleting and not state.dialog else 1.0
    return Play(
        state.take, entry, state.position_s, prompts, state.speed, state.skips, state.bleeps, prompt_speed
    )


def _files_saying(state: State, name: str) -> list[str]:
    if name == NOTE and state.review:
        return [state.review.paths[state.review.index]]
    if name == OFFERED and state.dialog and (entry := state.dialog.offered):
        return [entry.files[role].name for role in names_of(entry, PROGRAMME, PART) if role in entry.files]
    file = state.prompts.get(name) or (state.shown.files.get(name) if state.shown else None)
    return [file.name] if file else []


def _use_loaded(state: State, loaded: Loaded) -> State:
    """Coming back to a recording never starts inside a word. After power on, the whole sentence is heard."""
    state = replace(state, outdated=False)
    assert state.current
    if loaded.bleeps is None:
        skipped = skipping_damage(replace(state, visit=None))
        return replace(skipped, current=None) if skipped.mode == "waiting" else skipped
    skips = skips_for(state.current, loaded.structure)
    state = replace(state, structure=loaded.structure, skips=skips, bleeps=loaded.bleeps)
    state = replace(state, heard_before=(), links=())
    if loaded.damaged:
        state = state.reporting_damage()
    if state.came_back or state.at_end:
        return state
    start_s = sentence_start_s(state.structure, state.position_s, state.lead_in_s)
    return replace(state.at(start_s), take_start_s=start_s)


def _hear(state: State, heard: Heard) -> State:
    if heard.take != state.take or heard.status == "prompting":
        return state
    if state.saying:
        state = replace(state, saying=(), said=state.saying)
    if state.mode != "playing" or state.current is None:
        return state
    position_s = min(heard.position_s, state.duration_s)
    if position_s > state.position_s:
        spans = join_spans((*state.listening.heard, Span(round(state.position_s, 2), round(position_s, 2))))
        state, changes = listening_on(state, position_s)
        state = state.updating(position_s=position_s, heard=spans, **changes)
    if heard.status == "sounding":
        return finishing(state) if state.at_end else state
    if heard.status == "ended" and position_s > state.duration_s - SHORTFALL_S:
        return finishing(state)
    return skipping_damage(state)
