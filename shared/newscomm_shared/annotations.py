"""Where one box's words occur in one recording: those that it bleeps, and its listener's interests."""

from dataclasses import dataclass, field, replace

from newscomm_shared.document import Document
from newscomm_shared.structure import Point, Span, Story, Structure

ROLE = "marks"


@dataclass(frozen=True, kw_only=True)
class Annotations(Document):
    FORMAT = "newscomm-marks"

    bleeps: tuple[Span, ...] = ()  # In order, and not touching.
    mentions_s: dict[str, tuple[float, ...]] = field(default_factory=dict)  # The starts of their sentences.
    stories: tuple[Story, ...] = ()  # With masked headlines. A box with a bleep list shows no others.

    def added_to(self, structure: Structure, *, bleeped: bool) -> Structure:
        """Return the structure with a point of full salience at each mention, and no word that is bleeped."""
        if bleeped:
            structure = replace(structure, stories=self.stories)
        if not self.mentions_s:
            return structure
        times_s = (s for some in self.mentions_s.values() for s in some if 0 <= s <= structure.duration_s)
        salience = dict(structure.points) | dict.fromkeys(times_s, 1.0)
        return replace(structure, points=tuple(Point(*point) for point in sorted(salience.items())))
