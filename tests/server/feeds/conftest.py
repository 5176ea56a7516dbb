import io
import signal

import numpy as np
import pytest
import soundfile

from newscomm_server.feeds import listing, subscriptions
from newscomm_server.manager.rounds import Manager
from newscomm_server.work import jobs
from newscomm_server.work.jobs import Priority
from newscomm_server.work.worker import work_through
from tests.server.feeds.publisher import publishing, rss


def sound(number, seconds=1):
    content = io.BytesIO()
    samples = 0.3 * np.sin(np.arange(8000 * seconds) * (0.2 + number / 50))
    soundfile.write(content, samples, 8000, format="WAV")
    return content.getvalue()


@pytest.fixture
def site():
    with publishing("127.0.0.1") as publisher:
        publisher.pages |= {f"/{number}.wav": sound(number) for number in range(20)}
        yield publisher


@pytest.fixture
def neighbour():
    """Another host on the private network."""
    with publishing("127.0.0.2") as publisher:
        yield publisher


class Show:
    """One subscription. Its stages run in this process, which spares each test several workers."""

    def __init__(self, server, site):
        self.library, self.site = server.library, site

    def publish(self, *items, **options):
        self.site.pages["/feed"] = rss(*items, **options)

    def subscribe(self, **options):
        return subscriptions.subscribe(self.library, f"{self.site.root}/feed", **options)

    def work(self, *, until=Priority.EXTRAS):
        jobs.resume(self.library)
        try:
            work_through(self.library, range(until))
        finally:
            signal.alarm(0)
        Manager(self.library).tend()
        return self.episodes()

    def episodes(self):
        return listing.episodes(self.library)

    def wanted(self):
        return [episode.title for episode in self.episodes()]

    def trouble(self):
        return " ".join(cause for _, cause in listing.troubles(self.library))

    def address(self):
        return self.library.value("SELECT address FROM feeds")


@pytest.fixture
def show(server, site):
    return Show(server, site)
