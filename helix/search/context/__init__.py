"""The assembled context: what matters most now, for a conversation's start."""
