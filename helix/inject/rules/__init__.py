"""Rules: which of them stand, and when each is given."""
