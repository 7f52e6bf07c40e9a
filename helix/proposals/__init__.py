"""Propose as a rule what the user has written in a file such as CLAUDE.md."""
