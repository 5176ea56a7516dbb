import pytest

from newscomm_device.checks import sd_card
from newscomm_device.checks.sd_card import BOOT, DATA, ROOT, Mount, judge
from newscomm_shared.errors import NewsCommError

WRITABLE = Mount("ext4", {"rw", "noatime", "lazytime"})
LOCKED = {ROOT: Mount("overlay", {"rw"}), BOOT: Mount("vfat", {"ro"}), DATA: WRITABLE}


def test_a_locked_card_passes():
    assert "is read-only" in judge(DATA / "box", LOCKED, has_data_area=True)


def test_an_expanded_card_passes_and_says_what_it_lacks():
    assert "no data area" in judge(DATA / "box", {ROOT: WRITABLE}, has_data_area=False)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({ROOT: WRITABLE}, "the system is writable"),
        ({BOOT: Mount("vfat", {"rw"})}, "the system is writable"),
        ({DATA: None}, "not mounted"),
        ({DATA: Mount("overlay", {"rw"})}, "in memory"),
        ({DATA: Mount("ext4", {"ro", "noatime", "lazytime"})}, "gone read-only"),
        ({DATA: Mount("ext4", {"rw", "noatime"})}, "lacks lazytime"),
    ],
)
def test_each_wrong_mount_is_named(change, message):
    mounts = {folder: mount for folder, mount in (LOCKED | change).items() if mount}
    with pytest.raises(NewsCommError, match=message):
        judge(DATA / "box", mounts, has_data_area=True)


def test_the_real_mounts_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(sd_card, "BOOT", tmp_path)
    with pytest.raises(NewsCommError, match="/proc"):
        sd_card.check_card(ROOT / "proc")
