"""The widgets. Each paints the session, and none knows another."""
