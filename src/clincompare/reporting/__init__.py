"""What readers see: names, figures, tables, prose and the page."""
