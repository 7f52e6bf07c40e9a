"""`helix import`: read a source, match its notes with the store's, and merge them in."""
