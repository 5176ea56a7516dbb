"""What the server and the box agree on: formats, jumps, safe writes and the command."""
