"""Which entries are near each other. The jobs that relate, tag and summarise them all ask."""
