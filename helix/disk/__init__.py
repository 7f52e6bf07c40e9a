"""Files that survive crashes and are shared between processes: locks, renames and maps."""
