"""The names, figures and tables that several notebooks use."""
