"""Entries on their way in and out: import, export, feed, sync and the team's files."""
