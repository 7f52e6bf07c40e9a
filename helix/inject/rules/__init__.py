"""Rules: which of them stand, when each is given, and when a prompt holds a new one."""
