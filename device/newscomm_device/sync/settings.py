"""The `[sync]` table of the box's settings."""

import re
from dataclasses import dataclass

from newscomm_shared.shapes import ShapeError


@dataclass(frozen=True, kw_only=True)
class SyncSettings:
    server: str
    # A pair of restricted keys, which the server confines to the outbox and the inbox.
    read_key: str | None = None
    write_key: str | None = None
    known_hosts: str | None = None  # Learns the server's host key on first use, unless it has it already.
    ssh_options: tuple[str, ...] = ()
    timeout_s: int = 20

    def __post_init__(self) -> None:
        if not self.server.strip():
            raise ShapeError("is empty; use the box's exchange folder, or user@host:", "server")
        if bool(self.read_key) != bool(self.write_key):
            missing = "write_key" if self.read_key else "read_key"
            raise ShapeError("is missing; set both keys, or neither", missing)
        for option in self.ssh_options:
            if re.match(r"\s*StrictHostKeyChecking\W+(no|off|false)\b", option, re.IGNORECASE):
                raise ShapeError(f"has {option!r}, which trusts any server; remove it", "ssh_options")
        if self.timeout_s < 1:
            raise ShapeError(f"is {self.timeout_s}; use 1 or more", "timeout_s")
