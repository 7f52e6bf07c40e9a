"""A writer on loopback. It passes the trial, and the test decides what it finds in a digest."""

import contextlib
import json
import re

from helix.entry.kinds import Learned
from helix.store.config_file import change_setting
from pipelines.learn.trial import prompt_of
from pipelines.learn.trial_cases import CASES
from tests.support.chat import chat_server, completion
from tests.support.transcripts import Chat, lessons_in

TOKENS = 1_000  # that it reports for each request
SAID = "No, use pnpm and not npm here, because the lockfile is pnpm's."
PNPM = "Use `pnpm` and not `npm`: the lockfile is pnpm's."


def lesson(text=PNPM, quote="use pnpm and not npm here", kind="preference", **more):
    return {"kind": kind, "text": text, "quote": quote, **more}


def answer(*lessons, repeats=()):
    cited = [{"known": number, "quote": quote} for number, quote in repeats]
    return json.dumps({"lessons": lessons, "repeats": cited})


NOTHING = answer()
_RIGHT = {
    "a trap of the setup": answer(
        lesson(
            "Run `npm run build:schema` before the tests.", "until that package is built", "trap"
        )
    ),
    "a correction by the user": answer(
        lesson("Never mock the database; use `testdb.New`.", "No mocks of the database")
    ),
    "a known lesson that came up again": answer(repeats=[(2, "mentioned it in the changelog")]),
    "a first guess that proved wrong": answer(
        lesson("Run `TZ=UTC make test`, as the fixtures need.", "the fixtures assume UTC", "trap")
    ),
    "a decision that was reversed": answer(
        lesson("Queue all jobs in Postgres.", "jobs go through Postgres", "decision", replaces=3)
    ),
}
TRIAL_ANSWERS = {prompt_of(case).question: _RIGHT.get(case.name, NOTHING) for case in CASES}


def number_of(text, question):
    """The number under which a known lesson was sent, or None."""
    found = re.search(rf"^(\d+)\. \(\w+\) {re.escape(text)}$", question, re.MULTILINE)
    return found and int(found[1])


def finds_pnpm(question):
    """A sound writer's answer: the lesson if the user says it, or its repeat if it is known."""
    if SAID not in question:
        return NOTHING
    known = number_of(PNPM, question)
    return answer(repeats=[(known, "use pnpm and not npm")]) if known else answer(lesson())


def corrected(reader, **options):
    """A conversation in which the user says `SAID`."""
    return Chat(reader, **options).work().user(SAID).agent("I will.")


def learned_in(reader):
    """The writer's lessons that stand."""
    every = (each for each in lessons_in(reader) if isinstance(each.kind, Learned))
    return [each for each in every if not reader.refresh().is_superseded(each.id)]


def choose(home, **settings):
    for key, value in settings.items():
        change_setting(home, key.replace("_", ".", 1), str(value))


@contextlib.contextmanager
def writer_server(home):
    """Set its `find(question)`, and read the `digests` that it was sent. The home gets it."""

    def respond(question):
        if not (said := server.trial.get(question)):
            server.digests.append(question)
            said = server.find(question)
        usage = {"prompt_tokens": TOKENS - 10, "completion_tokens": 10}
        return completion(said, usage=usage) if isinstance(said, str) else said

    with chat_server(respond) as server:
        server.find, server.digests, server.trial = finds_pnpm, [], dict(TRIAL_ANSWERS)
        choose(home, llm_url=server.url, learn_writer="endpoint")
        yield server
