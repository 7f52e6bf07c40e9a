"""`data.log`, the only copy of what users stored. `docs/storage.md` describes its bytes."""
