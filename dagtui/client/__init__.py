"""The one door to a simulation."""
