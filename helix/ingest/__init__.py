"""Move entries in and out: read other tools' files, and write exports."""
