"""Work that the screen never waits for. Nothing here imports Textual."""
