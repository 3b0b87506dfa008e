"""A regression that is stated and not searched for: by a formula, or by published coefficients.

`parsing` reads text into `terms`, `expansion` turns a formula's effects into terms for one table,
and `formula` fits them. Nothing here hands any text to Python, so a formula can run no code.
"""
