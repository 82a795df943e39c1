"""What every other package builds on: refusals, schemas, field types, text and files."""
