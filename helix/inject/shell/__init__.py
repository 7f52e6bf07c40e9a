"""Read a shell command without running it.

`steps.py` cuts a command as it was typed. `trace.py` follows it through the programs that start
others, by the table in `programs.py`, to all that it runs and writes.
"""

from helix.inject.shell.steps import LONGEST_COMMAND, Command, split_commands
from helix.inject.shell.targets import LOOKERS

__all__ = ["LONGEST_COMMAND", "LOOKERS", "Command", "split_commands"]
