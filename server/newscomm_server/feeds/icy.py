"""An old Shoutcast server answers `ICY 200 OK`, and from there on speaks HTTP/1.0."""

from http.client import HTTPResponse


class IcyResponse(HTTPResponse):
    def _read_status(self) -> tuple[str, int, str]:  # http.client has no public way to allow it.
        if not self.fp.peek(1).startswith(b"I"):
            return super()._read_status()  # type: ignore[misc, no-any-return]
        return "HTTP/1.0", int(self.fp.readline(1000).removeprefix(b"ICY ")[:3]), ""
