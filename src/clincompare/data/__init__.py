"""A `Study` and its outcome, from a bundled cohort or, in `reading/`, from a user's file."""
