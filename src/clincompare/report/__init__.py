"""The own-data report: what was asked, what is compared, and what its reader is told."""
