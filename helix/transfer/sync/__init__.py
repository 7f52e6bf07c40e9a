"""Bring a store and a folder into agreement. `docs/sharing.md` has the rules."""
