"""Record live streams on a schedule. Only `feeds.web` reaches the network: FFmpeg never sees an address."""
