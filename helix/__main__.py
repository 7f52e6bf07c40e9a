"""The `helix` program. Hooks and the server are sent on their way before the CLI is imported."""

import gc
import sys


def main() -> None:
    command, arguments = sys.argv[1:2], sys.argv[2:]
    if command == ["hook"] and {"-h", "--help"}.isdisjoint(arguments):
        gc.disable()  # the process is gone in milliseconds
        from helix.hooks.command import run_hook

        run_hook(arguments)
    elif command == ["serve"] and len(arguments) <= 1 and not "".join(arguments).startswith("-"):
        from helix.server.serve import serve

        serve(arguments[0] if arguments else None)
    else:
        from helix.cli.app import app

        app(prog_name="helix")


if __name__ == "__main__":
    main()
