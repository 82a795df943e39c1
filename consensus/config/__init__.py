"""The user's settings and keys, and the built-in court."""
