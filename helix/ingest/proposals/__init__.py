"""Propose rules, from what the user keeps saying and from the project's instruction files."""
