"""The embedding model, and the file of vectors that it fills."""
