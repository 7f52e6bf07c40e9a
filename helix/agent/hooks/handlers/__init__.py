"""One hook in each file. Its `handle` takes a `HookContext`, and gives what to say or ""."""
