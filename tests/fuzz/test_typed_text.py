"""Whatever people type is taken, or refused in one line."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given
from hypothesis import strategies as st

from newscomm_device.settings import Settings, first_settings
from newscomm_server.home import Home
from newscomm_server.settings import FIRST_SETTINGS
from newscomm_server.titles import LONGEST, episode_number, natural_key, title_for
from newscomm_shared.errors import NewsCommError
from newscomm_shared.settings import load_settings
from newscomm_shared.spelling import plain
from tests.fuzz.damage import mistyped

NAMES = st.text(st.characters(exclude_characters="/\0") | st.sampled_from("_- .0129#[]"), min_size=1)


def every_setting(template):
    """Return a first settings file with its examples switched on, and no other comments."""
    lines = re.findall(r"(?m)^(?:# )?(\[.*|[\w-]+ = .*)$", template)
    return "\n".join(line for line in lines if not line.startswith("pins"))


def refusal(read):
    try:
        read()
    except NewsCommError as error:
        return str(error)
    return None


@given(mistyped(every_setting(FIRST_SETTINGS)))
def test_the_servers_settings(content):
    with TemporaryDirectory() as folder:
        home = Home(Path(folder))
        home.settings_file.write_bytes(content)
        if message := refusal(lambda: home.settings):
            assert re.fullmatch(r".*server\.toml.*", message)


@given(mistyped(every_setting(first_settings("me@host:"))))
def test_a_boxs_settings(content):
    with TemporaryDirectory() as folder:
        (path := Path(folder, "device.toml")).write_bytes(content)
        if message := refusal(lambda: load_settings(path, Settings)):
            assert re.fullmatch(r".*device\.toml.*", message)


@given(NAMES, st.text())
def test_any_file_name_and_tag_give_a_title_that_can_be_stored_ordered_and_shown(name, tag):
    path = Path(f"{name}.mp3")
    title = title_for(path, tag)
    assert 0 < len(title) <= LONGEST
    assert title.encode().decode().splitlines() == [title]
    assert natural_key(path.with_name(f"a{name} 9.mp3")) <= natural_key(path.with_name(f"a{name} 10.mp3"))
    assert 0 <= (episode_number(title) or 0) < 10_000
    assert re.fullmatch(r"[ -}]*", plain(title))
