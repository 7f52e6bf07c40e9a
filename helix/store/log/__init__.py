"""`data.log`, the only copy of what users stored. `docs/architecture.md` gives its format."""
