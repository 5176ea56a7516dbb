"""The schema's steps. Each is an SQL file, and a module of the same name has any part that needs Python."""
