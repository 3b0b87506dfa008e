"""What is compared, and on which rows: plans, tuning, preparation and rosters."""
