"""A NumPy oracle, and seeded programs that are run against it."""
