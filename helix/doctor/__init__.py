"""`helix doctor`: one file for each thing that it examines. `checks.py` lists them."""
