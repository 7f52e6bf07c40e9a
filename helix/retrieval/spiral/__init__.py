"""The spiral: levels, the uses that move entries between them, and the assembled context."""
