"""The `[console]` table of the server's settings."""

from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

from newscomm_shared.errors import NewsCommError
from newscomm_shared.files import typed_path
from newscomm_shared.settings import read_typed_file
from newscomm_shared.shapes import ShapeError

USUAL_PORT, SHORTEST_PASSWORD = 8990, 8


@dataclass(frozen=True, kw_only=True)
class ConsoleSettings:
    listen: str = "127.0.0.1"
    port: int | None = None  # The usual one, or any that is free.
    password_file: str | None = None

    def __post_init__(self) -> None:
        try:
            address = ip_address(self.listen)
        except ValueError:
            raise ShapeError(
                f"is {self.listen!r}; use an address such as 127.0.0.1 or 0.0.0.0", "listen"
            ) from None
        if not (address.is_loopback or self.password_file):
            raise ShapeError(
                f"is missing; the console needs a password to listen on {self.listen}", "password_file"
            )
        if self.port is not None and not 0 <= self.port < 2**16:
            raise ShapeError(f"is {self.port}; use 1 to 65535", "port")

    def password(self, home: Path) -> str | None:
        if not self.password_file:
            return None
        path = home / typed_path(self.password_file)
        if len(password := read_typed_file(path).strip()) < SHORTEST_PASSWORD:
            raise NewsCommError(
                f"{path}: the password is too short; use {SHORTEST_PASSWORD} characters or more"
            )
        return password
