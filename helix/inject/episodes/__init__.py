"""Recall of earlier conversations. The `capture` job makes their episodes."""
