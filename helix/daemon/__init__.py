"""The workers as the read path sees them: a program to start, and status files to read."""
