"""One module for each command that the server side adds to `newscomm`."""
