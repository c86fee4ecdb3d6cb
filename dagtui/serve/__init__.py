"""The explorer over SSH and in a browser."""
