"""From arrays to numbers: metrics, estimates, variances, tests and decisions."""
