import pytest

from tests.keeping.family import Family
from tests.server.feeds.publisher import publishing
from tests.server.stations.test_streams import STREAM


@pytest.fixture
def family(tmp_path):
    return Family(tmp_path)


@pytest.fixture
def host():
    with publishing("127.0.0.1") as publisher:
        yield publisher


@pytest.fixture
def add(family, host):
    host.pages["/live"] = STREAM

    def add(path="/live?key=secret", name="Island", at="0 7 29 2 *", minutes=0.1):
        words = host.root + path, "--name", name, "--at", at, "--minutes", minutes
        return family.attempt("station", "add", *words)

    return add
