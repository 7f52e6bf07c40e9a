"""What all jobs share: how one is declared and run, and how it reaches a model."""
