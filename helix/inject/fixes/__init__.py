"""Remembered fixes: what made a failing command pass. The `fixes` job stores them."""
