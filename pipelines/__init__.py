"""The jobs, as plain functions, one to a file. `jobs.py` lists them, and `runner.py` runs one."""
