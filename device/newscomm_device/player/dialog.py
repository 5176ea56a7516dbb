"""A spoken exchange: listen, ask for what is missing, confirm what is doubtful or destructive, act."""

from dataclasses import replace

from newscomm_device.player import review
from newscomm_device.player.meanings import Intent, Meaning, Step
from newscomm_device.player.messages import Cue, Listen, Understood
from newscomm_device.player.spoken_commands import carry_out
from newscomm_device.player.state import OFFERED, PHRASE_S, Dialog, State
from newscomm_shared.prompts import list_prompt

MOST_FAILURES = 3
MISSING: dict[Intent, tuple[Step, str]] = {
    Intent.PLAY_SOURCE: ("source", "which-source"),
    Intent.PLAY_EPISODE: ("episode", "which-episode"),
    Intent.BACK: ("amount", "how-far"),
    Intent.FORWARD: ("amount", "how-far"),
    Intent.GO_TO: ("amount", "to-where"),
    Intent.FIND: ("command", "find-what"),
}
CHOOSING = (Intent.PLAY_SOURCE, Intent.PLAY_EPISODE)
HARMLESS = (
    *(Intent.HELP, Intent.WHAT_IS_THIS, Intent.TIME_LEFT, Intent.PLAY_NOTES),
    *(Intent.PAUSE, Intent.RESUME, Intent.QUIETER, Intent.SAY_AGAIN, Intent.HEADLINES, Intent.MORE),
)


def begin(state: State) -> State:
    said = state.saying or (state.said if state.into_take_s < PHRASE_S else ())
    return _ask(state, Dialog(was=state.mode, since_s=state.take_start_s, said=() if state.review else said))


def cancel(state: State) -> State:
    return replace(
        _over(state), cue=Cue.DONE if state.dialog and state.dialog.step == "note" else Cue.REFUSED
    )


def request(state: State) -> Listen | None:
    """Return what to listen for, once the question has been spoken."""
    if not state.dialog or any(name in state.prompts for name in state.saying):
        return None
    recording = state.shown.id if state.shown else ""
    return Listen(
        state.take, state.dialog.step, state.vocabulary, recording, state.shown_s, _list(state.dialog)
    )


def understand(state: State, heard: Understood) -> State:
    dialog, meaning = state.dialog, heard.meaning
    if not dialog or heard.take != state.take:
        return state
    if heard.ready:
        return replace(state, cue=Cue.LISTEN)
    if meaning is None:
        return _over(
            state, *(("card-fault", "Note not saved") if dialog.step == "note" else ("deaf", "No microphone"))
        )
    state = replace(state, notes=heard.notes)
    match meaning.intent:
        case Intent.SILENCE | Intent.CANCEL:
            return replace(_over(state), cue=Cue.REFUSED)
        case Intent.YES if dialog.step == "note":
            return _over(state, "noted", "Noted")
        case Intent.YES if dialog.step == "yes-no" and dialog.wanted:
            # A passenger's talk can pass for a doubtful yes.
            if meaning.doubtful and dialog.wanted.intent is Intent.DELETE:
                return _again(state, dialog)
            return _act(state, dialog.wanted)
        case Intent.NO if dialog.step == "yes-no":
            return _over(state, "cancelled", "Cancelled")
        case Intent.VALUE if dialog.wanted:
            return _consider(
                state, dialog, replace(dialog.wanted, value=meaning.value, doubtful=meaning.doubtful)
            )
        case Intent.OTHER | Intent.YES | Intent.NO | Intent.VALUE:
            return _again(state, dialog)
    return _consider(state, dialog, meaning)


def _again(state: State, dialog: Dialog) -> State:
    if dialog.failures + 1 == MOST_FAILURES:
        return _over(state, "giving-up", "Use the buttons")
    return _ask(state, replace(dialog, failures=dialog.failures + 1), "sorry")


def _consider(state: State, dialog: Dialog, meaning: Meaning) -> State:
    if state.visit and meaning.intent is Intent.BACK:
        return _act(state, meaning)
    if meaning.value is None and meaning.intent in MISSING:
        step, question = MISSING[meaning.intent]
        return _ask(state, replace(dialog, step=step, question=question, wanted=meaning))
    # A note is played back before it is deleted, which stands for the question.
    if (meaning.intent is Intent.DELETE and not state.review) or (
        meaning.doubtful and meaning.intent not in HARMLESS
    ):
        dialog = replace(dialog, step="yes-no", question=f"sure-{meaning.intent}", wanted=meaning)
        if meaning.intent in CHOOSING and (chosen := carry_out(_over(state), meaning)).cue is Cue.DONE:
            return _ask(state, replace(dialog, offered=chosen.current), OFFERED)
        return _ask(state, dialog)
    return _act(state, meaning)


def _act(state: State, meaning: Meaning) -> State:
    if meaning.intent is Intent.RECORD_NOTE and state.dialog:
        dialog = replace(state.dialog, step="note", question="dictate", wanted=meaning)
        state = replace(state, last=None, deleted_note="")  # "Undo" must not reach past the note.
        return _ask(state, dialog, *([list_prompt(name)] if (name := _list(dialog)) else []))
    if meaning.intent is Intent.SAY_AGAIN and state.dialog and state.dialog.said:
        return replace(_over(state), saying=state.dialog.said)
    return carry_out(_over(state), meaning)


def _list(dialog: Dialog) -> str:
    """Return the name of the list that a note is being taken for, if any."""
    return str(dialog.wanted.value or "") if dialog.step == "note" and dialog.wanted else ""


def _ask(state: State, dialog: Dialog, *first: str) -> State:
    question = dialog.question or ("try-a-command" if first else "")
    return replace(state.cut("paused", say=(*first, question) if question else ()), dialog=dialog)


def _over(state: State, prompt: str = "", notice: str = "") -> State:
    assert state.dialog
    resumed = replace(state.cut(state.dialog.was), dialog=None, take_start_s=state.dialog.since_s)
    resumed = review.again(resumed) if resumed.review else resumed
    return resumed.first_saying(prompt, notice) if prompt else resumed
