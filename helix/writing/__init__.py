"""Every way into the log. `change.changing` is the door: it locks, masks, checks and syncs."""
