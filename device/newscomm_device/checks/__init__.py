"""What a builder runs to learn whether a box works, and how fast."""
