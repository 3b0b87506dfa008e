"""Users' files: from their cells to a `Study`, and new rows by a model's rules.

A file passes through three forms.

1. A reader in `files` gives a `Grid` for each sheet or delimiter.
2. `header` and `body` find the table in one of them, and give a `RawTable` of named columns.
3. `table` tidies those into `Columns`, and takes the outcome and the predictors for a `Study`.

A model keeps the `rules` of its training table, and `new_rows` reads later files by them.
"""
