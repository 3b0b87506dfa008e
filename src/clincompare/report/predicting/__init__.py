"""The `predict` command: from a report's model and new patients to a file of risks."""
