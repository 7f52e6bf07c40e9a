"""The language model: mlx-lm in a child process, an OpenAI-compatible endpoint, or none."""
