"""Make what was captured of a station into a playable bulletin, unless too little of it was heard."""

import hashlib
import logging
from functools import partial

import soundfile

from newscomm_server.audio.decode import AudioError, audio_hash
from newscomm_server.audio.tape import Tape, blank_tape
from newscomm_server.library import jobs, stations
from newscomm_server.library.recordings import Description
from newscomm_server.library.stations import Capture
from newscomm_server.repeats.fingerprint import levels_of_file
from newscomm_server.stages.admit import Prepared, admit, prepare_in_scratch
from newscomm_server.stages.workers.task import Task
from newscomm_server.stations import jingles
from newscomm_server.stations.joining import Joined, join
from newscomm_server.stations.pieces import earlier_sounds_of, pieces_of
from newscomm_server.stations.schedule import Window
from newscomm_server.stations.trimming import bulletin_in
from newscomm_shared.structure import Span, Structure
from newscomm_shared.times import clock
from newscomm_shared.toc import AUDIO_RATE

log = logging.getLogger(__name__)
MOST_LOST = 1 / 3
FORGIVEN_S = 20  # A restart takes about this long, however short the bulletin.
NOTABLE_S = 5


def work(task: Task) -> None:
    library = task.library
    if not (capture := stations.capture_by_id(library, int(task.job.subject))):
        jobs.forget(library, task.job)
        return
    window = Window(capture.due, capture.length_s)
    try:
        with blank_tape(AUDIO_RATE) as tape:
            joined = join(pieces_of(library.home, capture), window, tape, lambda: task.report(0))
            remark = _judge(capture, joined, tape.duration_s)
            prepared = _prepare_bulletin(task, capture, tape, joined.due_s)
    except AudioError as error:
        log.warning("Not recorded: %s (%s)", capture.title, error)
        with library.transaction():
            stations.set_failed(library, capture.id, str(error))
            jobs.forget(library, task.job)
        return
    # A station may send the very same sound twice, and each time it is the latest news.
    alias = hashlib.sha256(f"{capture.name} {capture.due} {audio_hash(prepared.audio)}".encode()).hexdigest()
    description = Description(
        source_id=capture.source_id, title=capture.title, name_key=f"{capture.due:012.0f}", track_key=None
    )
    with library.change():
        if stations.capture_by_id(library, capture.id):
            recording_id = admit(library, prepared, description, alias=alias, published=capture.due)
            stations.set_ready(library, capture.id, recording_id, remark)
        jobs.forget(library, task.job)  # With the rest, so that a crash cannot admit it twice.


def _judge(capture: Capture, joined: Joined, duration_s: float) -> str | None:
    """Return what a usable capture lacks, if anything. Raises AudioError."""
    if not duration_s:
        raise AudioError("what the stream sent is not audio, or is too short to decode")
    length_s, lost_s = capture.length_s, joined.missing_s + joined.silent_s
    if joined.silent_s > joined.missing_s:
        lack = f"the stream was silent for {clock(joined.silent_s)} of {clock(length_s)}"
    else:
        cause = capture.reason or "the server was not running, or the stream stalled"
        lack = f"{clock(joined.missing_s)} of {clock(length_s)} is missing ({cause})"
    if lost_s > MOST_LOST * length_s and (lost_s > FORGIVEN_S or joined.sound_s < length_s):
        raise AudioError(lack)
    return lack if lost_s >= NOTABLE_S else None


def _prepare_bulletin(task: Task, capture: Capture, tape: Tape, due_s: float) -> Prepared:
    path, whole = task.scratch / "capture.wav", Span(0, tape.duration_s)

    def prepare(span: Span) -> Prepared:
        first, stop = (round(time_s * tape.rate) for time_s in span)
        with soundfile.SoundFile(path, "w", tape.rate, 1, "FLOAT") as file:
            for start in range(first, stop, tape.rate):
                file.write(tape.read(start, min(start + tape.rate, stop)))
        return prepare_in_scratch(task, path)

    prepared, folder = prepare(whole), earlier_sounds_of(task.library.home, capture.source_id)
    structure, levels = Structure.load(prepared.outline), levels_of_file(path, lambda _: task.report(1))
    recurs = partial(jingles.recurs, levels, jingles.recall(folder, capture.due))
    bulletin = bulletin_in(structure, due_s, Window(capture.due, capture.length_s), recurs)
    jingles.remember(folder, capture.due, levels)
    return prepared if bulletin == (0, structure.duration_s) else prepare(bulletin)
