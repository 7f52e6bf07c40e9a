"""What the hooks tell an agent, and when. Nothing in here can write a log."""
