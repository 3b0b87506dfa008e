"""From files and bundled cohorts to a `Study`, and checks on what it holds."""
