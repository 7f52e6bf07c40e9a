"""The parts of the auto-tag job: the vote of similar entries, categories, and its records."""
