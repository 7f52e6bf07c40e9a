"""The actions of the `topics` tool. `table.py` lists them."""
