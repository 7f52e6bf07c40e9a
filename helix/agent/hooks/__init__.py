"""The nine hooks: what Helix says, unasked, when Claude Code reports an event."""
