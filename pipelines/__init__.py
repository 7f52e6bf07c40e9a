"""The jobs, each a file or a folder under its name. `jobs.py` lists them.

`runtime/` runs one, and `models/` has the language models that some of them ask.
"""
