"""Read the shelf's file, which only sync writes."""

import logging

from newscomm_device.home import Home
from newscomm_device.player.shelf import Shelf
from newscomm_shared.errors import FormatError, NewerFormatError

log = logging.getLogger(__name__)


def load_shelf(home: Home) -> Shelf:
    try:
        return Shelf.load(home.shelf)
    except FileNotFoundError:
        return Shelf()
    except NewerFormatError:
        raise
    except FormatError as error:
        log.warning("%s; the next sync rebuilds it", error)
        return Shelf()
