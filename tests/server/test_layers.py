"""What import-linter cannot see."""

import re
from importlib.util import find_spec
from pathlib import Path

import newscomm_server
from newscomm_server.library.jobs import Stage

ROOT = Path(newscomm_server.__file__).parent
SQL = re.compile(
    r"""\b(SELECT|INSERT|DELETE FROM|UPDATE \w+ SET|PRAGMA)\b|library(\(\))?\.(db|run|rows|value)\b(?!")"""
)


def test_only_the_library_holds_sql():
    speakers = {
        path.relative_to(ROOT).parts[0] for path in ROOT.rglob("*.py") if SQL.search(path.read_text())
    }
    assert speakers == {"library"}


def test_every_stage_has_its_module():
    assert all(find_spec(f"newscomm_server.stages.{stage.name.lower()}") for stage in Stage)
