"""Before any fitting: the report's limits, what its tables hold, and leaks."""
