"""The web console. It calls the same functions as the command line."""
