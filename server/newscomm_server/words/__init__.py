"""What is said: transcripts, search, and finding words to bleep."""
