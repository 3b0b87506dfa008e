"""The report's sentences, all as plain text."""
