"""What the listener presses. Inputs only send events to the box."""
