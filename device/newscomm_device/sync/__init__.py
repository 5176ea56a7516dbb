"""One exchange with the server: usage goes up, then the TOC and its recordings come down."""
