from newscomm_device.store import boot_time
from newscomm_shared.cli import main
from newscomm_shared.toc import INBOX, OUTBOX, TOC_FILE, Toc
from tests.device.boxes import make_box


def report(home, capsys):
    capsys.readouterr()
    assert main(["device", "boot-time", "--home", str(home.root)]) == 0
    return [line[13:] for line in capsys.readouterr().out.splitlines()[:2]]


def test_only_a_finished_sync_counts(tmp_path, capsys):
    home = make_box(tmp_path)
    assert main(["device", "sync", "--home", str(tmp_path)]) == 1
    assert report(home, capsys) == ["not yet on this boot"] * 2
    (outbox := home.root / "no-server" / OUTBOX).mkdir(parents=True)
    outbox.with_name(INBOX).mkdir()
    Toc(library="test", generation=1).save(outbox / TOC_FILE)
    assert main(["device", "sync", "--home", str(tmp_path)]) == 0
    assert report(home, capsys) == ["not yet on this boot", f"{boot_time.reached_s(home, 'sync'):.1f} s"]


def test_each_boot_keeps_its_own_first_time(tmp_path, capsys, monkeypatch):
    home = make_box(tmp_path / "box")
    monkeypatch.setattr(boot_time, "BOOT_ID", boot := tmp_path / "boot_id")
    (home.root / "first-sound.txt").write_bytes(b"\xff\0 cut off")
    for name, first_s in (("one", 12.5), ("two", 9.0)):
        boot.write_text(name)
        assert report(home, capsys)[0] == "not yet on this boot"
        for now_s in (first_s, 100.0):
            monkeypatch.setattr(boot_time.time, "monotonic", lambda now_s=now_s: now_s)
            boot_time.record(home, "sound")
        assert report(home, capsys)[0] == f"{first_s} s"
