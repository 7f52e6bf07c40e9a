"""The entries that a team shares in its repository's `.helix/`."""
