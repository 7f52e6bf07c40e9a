"""The compress job: one summary for each group of related L5 entries."""
