"""A month of bulletins, episodes and a book, on two boxes that miss syncs. Sync and journal are real."""

import random
import time

from newscomm_device.home import Home as BoxHome
from newscomm_device.player.state import State
from newscomm_device.settings import SyncSettings
from newscomm_device.store.journal import Journal
from newscomm_device.store.shelf import load_shelf
from newscomm_device.sync.exchange import sync
from newscomm_server.delivery import retention
from newscomm_server.delivery.boxes import add_box
from newscomm_server.delivery.dispatcher import Dispatcher
from newscomm_server.delivery.preferences import set_box
from newscomm_server.home import Home
from newscomm_server.library.database import Library
from tests.server.stock import stock

DAY_S = 86400


class Car:
    def __init__(self, library, root, name, **preferences):
        self.name, self.home, self.preferences = name, BoxHome(root / name), preferences
        self.settings = SyncSettings(server=str(add_box(library, name)))
        set_box(library, name, **preferences)
        self.home.root.mkdir()
        self.done, self.told, self.kept, self.begun, self.asked = set(), {}, set(), set(), set()

    def drive(self, chance):
        shelf, journal = load_shelf(self.home), Journal(self.home)
        history = journal.history.reconciled_with(shelf)
        fresh = [entry for entry in shelf.entries if history.of(entry.id).verdict == "none"]
        part = [entry for entry in fresh if entry.source == "Book"][:1]
        others = [entry for entry in fresh if entry.source != "Book"]
        for entry in part + chance.sample(others, min(3, len(others))):
            key, action = entry.id, chance.choice(["hear", "hear", "hear", "begin", "drop", "keep"])
            if action == "begin" or (action == "keep" and key.endswith("-summary")):
                history = history.updating(
                    key, position_s=entry.duration_s / 2, kept=action == "keep" or key in self.asked
                )
                if action == "keep":
                    self.asked.add(key)
                    self.begun.discard(key)
                elif entry.source != "News":
                    self.begun.add(key)
                continue
            verdict = "dropped" if action == "drop" else "heard"
            history = history.updating(key, verdict=verdict, kept=action == "keep")
            (self.kept if action == "keep" else self.done).add(key)
            self.begun.discard(key)
            self.asked -= {key, f"{key}-summary"}
        journal.write(State(history=history), last=True)

    def come_home(self, dispatcher, day):
        sync(self.home, self.settings)
        dispatcher.tend()
        sync(self.home, self.settings)
        self.told = dict.fromkeys(self.done, day) | self.told
        return load_shelf(self.home).entries


def test_thirty_days_keep_every_rule(tmp_path, monkeypatch):
    home, chance, real_time = Home(tmp_path / "server"), random.Random(5), time.time
    home.create()
    home.settings_file.write_text('voice = ""\nkeep_heard_days = 10')
    with Library(home, create=True) as library:
        (book,) = {stock(library, "book", "Book", f"part{n:02}", minutes=40, kb=40) for n in range(45)}
        cars = [
            Car(library, tmp_path, "car", favourites=[book], hours_ahead=6, budget_mb=2),
            Car(library, tmp_path, "van", shared=True, hours_ahead=30, budget_mb=5),
        ]
        dispatcher, summaries = Dispatcher(library), 0
        for day in range(30):
            monkeypatch.setattr(time, "time", lambda day=day: real_time() + day * DAY_S)
            for hour in range(4):
                stock(library, "news", "News", latest := f"news{day:02}-{hour}", minutes=5, kb=5)
            stock(library, "podcast", "Daily", f"daily{day:02}", minutes=30, kb=90)
            if day % 7 == 0:
                stock(library, "podcast", "Weekly", f"weekly{day:02}", minutes=120, kb=900)
            dispatcher.tend()
            for car in cars:
                car.drive(chance)
                if chance.random() < 0.3 or (car.name == "van" and 12 <= day < 19):
                    continue
                entries = car.come_home(dispatcher, day)
                ids = {entry.id for entry in entries}
                asked = {key.removesuffix("-summary") for key in car.asked}
                pinned = car.kept | (car.begun - car.asked) | asked
                summaries += sum(key.endswith("-summary") for key in ids)

                assert (
                    entries[0].id.removesuffix("-summary") == latest
                    or sum(entry.files["audio"].size for entry in entries)
                    > 0.99e6 * car.preferences["budget_mb"]
                )
                assert {key for key in ids if key.startswith("news") and latest not in key} <= pinned
                assert ids >= pinned
                stay = 7 if car.preferences.get("shared") else -1
                assert not ids & {key for key, since in car.told.items() if day - since > stay}
                assert ids >= {
                    key for key, since in car.told.items() if day - since < stay and "news" not in key
                }
                touched = Journal(car.home).history.recordings
                chosen = [entry for entry in entries if entry.id not in pinned | touched.keys()]
                size = sum(file.size for entry in entries for file in entry.files.values())
                assert size <= car.preferences["budget_mb"] * 1e6 or not chosen
                if car.name == "car":
                    unread = [f"part{n:02}" for n in range(45) if f"part{n:02}" not in car.done | car.kept]
                    ahead = [key for key in unread if key in ids]
                    assert ahead == unread[: len(ahead)]
                    assert ahead[:9] == unread[:9] or size > car.preferences["budget_mb"] * 1e6 - 41_000
        assert summaries
        assert all(car.kept and car.done for car in cars)

        retention.tidy(library)
        news = library.value("SELECT count(*) FROM recordings WHERE id LIKE 'news%' AND removed IS NULL")
        assert news <= 8 * 4 + sum(len(car.kept | car.asked) + 1 for car in cars)
        assert len(list(home.media.iterdir())) == library.value("SELECT count(*) FROM media")
