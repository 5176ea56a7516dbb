"""What is on the card: recordings, places, notes, and how the last sync and boot went."""
