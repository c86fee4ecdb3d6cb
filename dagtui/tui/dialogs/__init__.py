"""Screens that open over the explorer. They are imported on first use."""
