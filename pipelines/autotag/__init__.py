"""The autotag job: tags and categories for entries that have none."""
