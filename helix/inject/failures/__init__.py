"""Failed commands: what each tried, what its error says, and what Helix knows of that error."""
