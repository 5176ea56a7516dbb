"""A week of commutes with a book, three podcasts and hourly news, through the real server and box."""

import os
import random
import shutil
import time

import pytest

from tests.keeping.family import Family, json_in, succeed, wav

PODCASTS = ("Ants", "Bees", "Cats")
SOURCES = {"World", "Saga", *PODCASTS}
PART_S = 40
STEP_BACK_S = 15  # To the start of a sentence, at most.


class Commuter:
    """Knows only what the simulator prints, and remembers where each programme was left."""

    def __init__(self, family):
        self.family, self.places = family, {}

    def drive(self, wanted, listen_s):
        """Press next until it is reached, and listen. A rehearsal on a copied card counts the presses."""
        card, copy = self.family.root / "car", self.family.root / "rehearsal"
        shutil.copytree(card, copy, dirs_exist_ok=True)
        tour = self.simulate(copy, "wait:0" + " next wait:1" * 4)
        shutil.rmtree(copy)
        assert {line["source"] for line in tour} == SOURCES
        presses = [line["source"] for line in tour[::2]].index(wanted)
        lines = self.simulate(card, "wait:0" + " next wait:1" * presses + f" wait:{listen_s}")
        for line in lines[:-1]:
            self.check(line)
        self.places[lines[-1]["source"]] = lines[-1]["title"], lines[-1]["position_s"]
        return lines

    def simulate(self, card, keys):
        return json_in(succeed("device", "simulate", "--home", card, "--keys", keys))

    def check(self, line):
        if line["source"] != "World" and (place := self.places.get(line["source"])):
            assert (line["title"], line["position_s"]) == (place[0], pytest.approx(place[1], abs=STEP_BACK_S))
            self.places[line["source"]] = line["title"], line["position_s"]


def test_a_week_reaches_each_programme_in_four_presses_and_loses_no_place(tmp_path):
    family, chance, seeds = Family(tmp_path), random.Random(16), iter(range(1, 99))
    monday = time.time() - 7 * 86400

    def publish(name, hour, seconds=PART_S):
        os.utime(family.drop(f"{name}.wav", wav(next(seeds), seconds)), (monday + hour * 3600,) * 2)

    for part in range(1, 5):
        publish(f"books/Saga/Part {part}", part, 60)
    for show in PODCASTS:
        for episode in (1, 2, 3):
            publish(f"podcasts/{show}/{show} {episode}", episode - 100 * (4 - episode))
    commuter, interruptions = Commuter(family), 0
    for day in range(7):
        for hour in (24 * day + 8, 24 * day + 17):
            publish(f"radio/World/News {hour}", hour, 12)
            if hour % 24 == 8 and day in (2, 4):
                publish(f"podcasts/{PODCASTS[day % 3]}/Extra {day}", hour)
            family.admin("scan")
            family.sync()
            wanted = chance.choice([*sorted(SOURCES), "World", "Saga"])
            before = dict(commuter.places)
            lines = commuter.drive(wanted, 14 if wanted == "World" else chance.choice([12, 25]))
            if lines[0]["source"] != "World":
                assert lines[0]["saying"] == ["bulletin"]
                if wanted == "World":
                    assert lines[-1]["title"] == lines[0]["title"] == before[lines[0]["source"]][0]
                    interruptions += 1
    assert interruptions >= 2
    assert len(commuter.places) >= 4
