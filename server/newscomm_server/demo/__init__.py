"""A server and a simulated box, joined only through the public command."""
