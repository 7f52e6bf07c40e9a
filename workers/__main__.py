"""`python -m workers` is `helix-bg`."""

from workers.cli import main

main()
