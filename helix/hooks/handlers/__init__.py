"""One hook in each file. Its `handle` takes a `Visit`, and gives what to say or ""."""
