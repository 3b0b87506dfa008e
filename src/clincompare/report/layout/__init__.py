"""How the report is put together, as a page and as a Word file."""
