"""Do what the plugin asked of `helix`, while a build is missing, out of date, or just finished.

Like the rest of this folder, it runs on whatever `python3` is, with the standard library alone.
"""

import json
import os
import subprocess
import sys

import first_run
from stand_in import StandIn, with_message


def start_conversation(arguments):
    """Answer the session hook: with the build's own answer if there is one, and the news."""
    event = sys.stdin.buffer.read()
    try:
        conversation = str(json.loads(event)["session_id"])
    except (ValueError, KeyError, TypeError):  # the build's own hook logs a bad event
        conversation = ""
    news = first_run.news_for(conversation)
    answer = ""
    if first_run.is_usable():
        command = [first_run.HELIX, *arguments]
        answer = subprocess.run(command, input=event, stdout=subprocess.PIPE).stdout.decode()
    print(with_message(answer, news))


def main(arguments):
    if arguments[:1] == ["hook"]:
        start_conversation(arguments)
    elif arguments == ["retry"]:
        sys.exit(first_run.retry())
    else:
        status = first_run.advance()
        if first_run.is_usable():
            os.execv(first_run.HELIX, [first_run.HELIX, *arguments])
        elif arguments == ["serve"]:
            StandIn().run()
        else:
            print(status)


if __name__ == "__main__":
    main(sys.argv[1:])
