"""Helix: long-term memory for Claude Code. This package is the store and the read path."""

__version__ = "0.10.0"
