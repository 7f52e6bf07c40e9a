"""The spiral: levels, the uses that move entries between them, summaries and insights."""
