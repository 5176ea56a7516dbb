"""Stressed passages in the server, with real speech and the real models."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.raised import found, raised
from newscomm_server.audio.frames import RATE
from newscomm_server.library import jobs, media
from newscomm_server.library.jobs import Priority, Stage
from newscomm_server.stages import summarize
from newscomm_server.stages.workers.worker import do_next_job
from newscomm_shared.structure import Span, Structure
from tests.server.audio.sounds import save
from tests.server.stock import restructure, structure_of

PLACES = [Span(50, 53), Span(130, 133)]


@pytest.fixture
def lecture(server, data):
    from benchmarks.studio import samples_of

    (server.incoming / "podcasts/Talks").mkdir()
    man, woman = (samples_of(data / f"speakers/{name}.opus")[: 90 * RATE] for name in ("1089", "1221"))
    talk = raised(np.concatenate([man, woman]), PLACES, 6)
    save(server.incoming / "podcasts/Talks/1.flac", talk, RATE)
    (file,) = server.scan().values()
    return file.id


def test_a_man_and_a_woman_are_heard_where_their_pitch_was_raised(server, lecture, monkeypatch):
    library, (entry,) = server.library, server.toc().entries
    whole = Structure.load(server.home.media / entry.files["structure"].name)
    assert found(PLACES, whole.stressed) == 2
    summary = Structure.load(server.home.media / media.files_of(library, lecture)["summary-structure"].name)
    assert {excerpt[1:] for excerpt in summary.excerpts} & set(whole.stressed)

    # As in an older library. Another stage changes the structure while the pitch is tracked.
    restructure(library, lecture, replace(whole, stressed=()))
    jobs.enqueue(library, Stage.SUMMARIZE, lecture, Priority.REDO)
    with_stressed = summarize.with_stressed

    def overtaken(*arguments):
        restructure(library, lecture, replace(whole, stressed=(), silences=()))
        monkeypatch.undo()
        return with_stressed(*arguments)

    monkeypatch.setattr(summarize, "with_stressed", overtaken)
    while do_next_job(library, Priority.REDO, one_pass=True):
        pass
    assert structure_of(library, lecture) == replace(whole, silences=())
    server.scan()
    assert server.toc().entries[0].files["audio"] == entry.files["audio"]
