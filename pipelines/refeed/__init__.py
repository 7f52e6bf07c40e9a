"""The refeed job: keep what was fed in step with the repository."""
