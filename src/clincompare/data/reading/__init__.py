"""Users' files: from their cells to a `Study`, and new rows by a model's rules."""
