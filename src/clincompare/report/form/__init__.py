"""A form for the own-data report, which needs no flags. `notebooks/app.ipynb` shows it."""
