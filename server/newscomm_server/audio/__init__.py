"""From any audio file to level mono samples, and on to Opus."""
