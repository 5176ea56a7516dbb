"""All the wiring: a box joined to its real hardware."""
