"""How a command writes a sound file: whole or not at all, and never over another."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import move_safely


@contextmanager
def new_file(out: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """Yield a draft in a scratch folder. It becomes `out` if nothing goes wrong."""
    if out.suffix.lower() not in suffixes:
        raise NewsCommError(f"{out} must end in {' or '.join(suffixes)}")
    if not out.parent.is_dir():
        raise NewsCommError(f"there is no folder {out.parent}")
    if out.exists():  # `newscomm bleep *.mp3` must not write over a recording.
        raise NewsCommError(f"{out} already exists; remove it, or choose another name")
    with TemporaryDirectory(dir=out.parent, prefix=".newscomm-") as scratch:
        yield (draft := Path(scratch, f"draft{out.suffix.lower()}"))
        move_safely(draft, out)
