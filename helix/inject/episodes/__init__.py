"""Earlier conversations on the read path. The `capture` job makes their episodes."""
