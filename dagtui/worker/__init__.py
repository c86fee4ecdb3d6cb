"""The sealed processes in which users' code runs."""
