"""What the explorer knows and what the user has chosen. Nothing here imports Textual."""
