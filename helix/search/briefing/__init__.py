"""Turn any number of entries into the few lines that a newcomer should read first."""
