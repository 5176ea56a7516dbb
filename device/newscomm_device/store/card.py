"""What tells this box from another that is given the same exchange folder."""

import secrets
from hashlib import sha256

from newscomm_device.home import Home
from newscomm_shared.files import write_safely


def card_id(home: Home) -> str:
    """Return nothing if a full card cannot store one. The path is in it, so that a copied home differs."""
    try:
        if not home.card.exists():
            write_safely(home.card, secrets.token_hex().encode())
        return sha256(home.card.read_bytes() + bytes(home.root.resolve())).hexdigest()[:16]
    except OSError:
        return ""
