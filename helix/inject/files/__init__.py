"""The notes that come with a file which the agent reads or edits."""
