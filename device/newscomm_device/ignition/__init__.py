"""Pause, sync and shut down when the car is switched off."""
