import io

import numpy as np
import pytest
import soundfile

from newscomm_server.delivery.dispatcher import Dispatcher
from newscomm_server.feeds import subscriptions
from newscomm_server.library import jobs, listing
from newscomm_server.library.jobs import Priority
from newscomm_server.stages.workers.worker import do_next_job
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
        while any(do_next_job(self.library, one, one_pass=True) for one in Priority if one < until):
            pass
        Dispatcher(self.library).tend()
        return self.episodes()

    def episodes(self):
        return listing.list_episodes(self.library)

    def wanted(self):
        return [episode.title for episode in self.episodes()]

    def trouble(self):
        return " ".join(cause for _, cause in subscriptions.troubles(self.library))

    def address(self):
        return self.library.value("SELECT address FROM feeds")


@pytest.fixture
def show(server, site):
    return Show(server, site)
