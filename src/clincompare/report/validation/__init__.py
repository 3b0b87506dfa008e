"""Judging a finished model on other patients, and updating it for them.

The `validate` command reads its own `request` and `inputs`. From there on it runs the same steps as
`compare --validate`.
"""
