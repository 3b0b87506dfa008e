"""Running, publishing and verifying notebooks."""
