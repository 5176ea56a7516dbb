"""Read a recording's links from the card."""

import logging
from pathlib import Path

from newscomm_shared.errors import FormatError
from newscomm_shared.links import ROLE, LinkedStory, Links
from newscomm_shared.toc import Entry

log = logging.getLogger(__name__)


def links_in(media: Path, entry: Entry) -> tuple[LinkedStory, ...]:
    try:
        return Links.load(media / file.name).stories if (file := entry.files.get(ROLE)) else ()
    except (FormatError, OSError) as error:
        log.warning("The stories in %r lead nowhere, and play whole: %s", entry.title, error)
        return ()
