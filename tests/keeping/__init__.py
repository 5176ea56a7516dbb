"""Nothing that the listener owns is ever lost: a real server and real boxes, through their commands."""
