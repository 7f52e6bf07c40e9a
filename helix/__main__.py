"""The `helix` program. Hooks and the server are sent on their way before the CLI is imported."""

import atexit
import gc
import os
import sys

from helix.hook_client import ask_a_server, read_event, without_agent


def main() -> None:
    _demote_pythonpath()
    command, arguments = sys.argv[1:2], sys.argv[2:]
    if command == ["hook"] and {"-h", "--help"}.isdisjoint(arguments):
        _hook(arguments)
    elif command == ["serve"] and len(arguments) <= 1 and not "".join(arguments).startswith("-"):
        gc.disable()  # collecting would take a quarter of the import's time, and free little
        from helix.agent.server.serve import serve

        gc.freeze()
        gc.enable()
        serve(arguments[0] if arguments else None)
    else:
        from helix.cli.app import app

        atexit.register(gc.freeze)  # the last collections would take a fifth of a short command
        app(prog_name="helix")


def _demote_pythonpath() -> None:
    """It is the project's, which may have an `mcp` or a `numpy` of its own. Children get none."""
    if given := os.environ.pop("PYTHONPATH", ""):
        theirs = set(map(os.path.abspath, given.split(os.pathsep)))
        sys.path.sort(key=lambda folder: folder in theirs)


def _hook(arguments: list[str]) -> None:
    """Always exits 0. Any other code shows as an error in Claude Code, and 2 blocks the agent."""
    words = [word.removeprefix("--dir=") for word in arguments if word != "--dir"]
    words, agent = without_agent(words)
    try:
        event = read_event()
        if (answer := ask_a_server(words, agent, event)) is None:
            from helix.agent.hooks.dispatch import answer_alone

            answer = answer_alone(words, agent, event)
        sys.stdout.buffer.write(answer and answer + b"\n")
        sys.stdout.flush()
    except BaseException as error:  # noqa: BLE001 - a hook must never break the agent
        from helix.inject.errorlog import log_command_error

        log_command_error(words, error)
    finally:
        os._exit(0)  # tearing the interpreter down would only add to the wait


if __name__ == "__main__":
    main()
