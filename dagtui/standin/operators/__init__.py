"""The operators whose behaviour is simulated, and the base of those that are never executed."""
