import pytest

from newscomm_server.settings import Settings
from newscomm_shared.errors import NewsCommError
from newscomm_shared.settings import load_settings


def load(tmp_path, content):
    (tmp_path / "server.toml").write_bytes(content)
    return load_settings(tmp_path / "server.toml", Settings)


def test_a_file_saved_by_notepad_reads_the_same(tmp_path):
    assert load(tmp_path, b"\xef\xbb\xbfsettle_s = 7\r\nthreads = 1\r\n") == Settings(settle_s=7, threads=1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"setle_s = 7", "setle_s is not a setting; use settle_s"),
        (b'threads = "2"', "threads is '2'; use a whole number"),
        (b"threads = 0", "threads is 0; use 1 or more"),
        (b"threads: 2", "line 1"),
        pytest.param(b"threads = " + b"[" * 5000, "write each setting as", id="deep"),
        pytest.param(b"threads = " + b"9" * 5000, "write each setting as", id="long"),
        (b'console.password_file = "\\u0000"', "without a null character"),
        (b"version = 2", "version is 2"),
        ("threads = 2".encode("utf-16"), "save the file as UTF-8"),
    ],
)
def test_a_bad_setting_gives_one_line_with_the_file_the_key_and_the_fix(tmp_path, content, message):
    with pytest.raises(NewsCommError) as caught:
        load(tmp_path, content)
    (line,) = str(caught.value).splitlines()
    assert "server.toml" in line
    assert message in line


def test_a_path_under_an_unknown_user_is_a_missing_file(tmp_path):
    settings = load(tmp_path, b'console.password_file = "~nobody-here/password"')
    with pytest.raises(FileNotFoundError, match="nobody-here"):
        settings.console.password(tmp_path)
