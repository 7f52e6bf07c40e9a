"""Words: how text becomes terms, and when two texts say nearly the same."""
