"""Findings and differences."""
