"""The SQLite or PostgreSQL database, and all that is kept in it."""
