import pytest

from helix.agent.tools.calls import call_tool
from helix.index.reader import open_reader
from helix.writer.writer import Writer
from tests.support.repository import write
from tests.support.spiral import Jobs

TWO_FACTS = [
    ("The billing service answers on port 8081", "The search service answers on port 8082"),
    ("billing answers on 8081", "search answers on 8082"),
    (
        "The database pool size is 10 connections in staging",
        "The database pool size is 50 connections in production",
    ),
    (
        "Staging deploys run from the release branch every night at 2",
        "Production deploys run from the release branch every night at 4",
    ),
    (
        "On Node 18 the test suite needs the fetch flag to pass",
        "On Node 22 the test suite needs the fetch flag to pass",
    ),
    (
        "Node 18 gives the worker a default heap of 2048 MB",
        "Node 22 gives the worker a default heap of 4096 MB",
    ),
]
TWO_VERSIONS = [
    (
        "The billing service answers on port 8081 behind the proxy",
        "The billing service answers on port 8082 behind the proxy",
    ),
    ("The build of the web app requires Node 18", "The build of the web app requires Node 22"),
]


@pytest.mark.parametrize("pair", TWO_FACTS + TWO_VERSIONS)
def test_only_versions_of_one_fact_are_marked_folded_or_called_a_contradiction(call, reader, pair):
    for text in pair:
        call("store", text=text, topic="ops")
    Jobs(reader)("embed", "relate", "insights")
    said = (
        "newer:" in call("search", query=" ".join(pair), mode="hybrid").text,
        "earlier #" in call("brief").text,
        "contradict" in call("topics", action="insights").text,
    )
    assert (said[0] and said[2]) if pair in TWO_VERSIONS else not any(said)


def test_in_a_monorepo_a_note_belongs_to_the_package_that_it_was_stored_from(project):
    write(project, "package.json", "{}")
    write(project, "services/api/pyproject.toml", "")
    write(project, "services/api/src/app.py", "")
    write(project, "apps/web/package.json", "{}")
    replies = [
        call_tool(Writer(open_reader(start=str(project / folder))), "store", {"text": text})
        for folder, text in (
            ("services/api/src", "To run the unit tests here, use pytest"),
            ("apps/web", "To run the unit tests here, use vitest"),
            (".", "Releases are tagged by hand"),
        )
    ]
    assert [r.entries[0].entry.topic for r in replies] == ["services/api", "apps/web", "general"]
    assert "similar" not in replies[1].text
