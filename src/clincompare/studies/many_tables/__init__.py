"""For `05_many_tables`, which compares the methods across public tables."""
