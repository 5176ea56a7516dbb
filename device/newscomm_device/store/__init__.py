"""What is on the card: recordings, places and notes."""
