"""Every way into the log. `Writer.changing` is the door: it locks, masks, validates and syncs."""
