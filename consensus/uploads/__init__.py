"""Users' files: documents as text, and spreadsheets as questions."""
