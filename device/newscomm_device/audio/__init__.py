"""From Opus files to the sound card."""
