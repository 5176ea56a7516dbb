"""The box's own characters. In a screen's text, each is the Unicode character that it looks like."""

from typing import NamedTuple

PLAYING, PAUSED, SYNCING, SYNCED = "▶", "‖", "↕", "✓"
BAR = "░▎▍▋▊█"  # A cell with none to all of its five columns filled.


class Glyph(NamedTuple):
    slot: int  # The display has eight.
    dots: bytes  # Eight rows of five bits.


def _bar_cell(columns: int) -> Glyph:
    filled = 0x1F & ~(0x1F >> columns)
    # A bar has one part-filled cell, so those four share a slot.
    return Glyph({0: 4, 5: 5}.get(columns, 6), bytes([0, 0x1F, *[filled] * 4, 0x1F, 0]))


GLYPHS = {
    PLAYING: Glyph(0, bytes([0x08, 0x0C, 0x0E, 0x0F, 0x0E, 0x0C, 0x08, 0])),
    PAUSED: Glyph(1, bytes([0, 0x1B, 0x1B, 0x1B, 0x1B, 0x1B, 0x1B, 0])),
    SYNCING: Glyph(2, bytes([0x04, 0x0E, 0x1F, 0, 0x1F, 0x0E, 0x04, 0])),
    SYNCED: Glyph(3, bytes([0, 0x01, 0x03, 0x16, 0x1C, 0x08, 0, 0])),
    **{cell: _bar_cell(columns) for columns, cell in enumerate(BAR)},
}
