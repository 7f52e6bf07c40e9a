"""Propose as a rule what the user has said again and again, or has written in CLAUDE.md."""
