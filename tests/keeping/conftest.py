import time

import pytest

from newscomm_device.sync import exchange
from tests.keeping.family import Family
from tests.server.feeds.conftest import site  # noqa: F401


@pytest.fixture
def family(tmp_path, monkeypatch):
    monkeypatch.setattr(exchange, "REPLAN_S", 0)  # No daemon is there to answer.
    return Family(tmp_path)


@pytest.fixture
def clock(monkeypatch):
    """Put the server's clock some days ahead."""
    now = time.time
    return lambda days: monkeypatch.setattr(time, "time", lambda: now() + days * 86400)
