import os
from itertools import product

import pytest

from tests.support.agent import Agent, shown
from tests.support.repository import git, repository, tool

# The file itself, a link to it, a link to its folder, and a link to a link.
PATHS = ("src/pay/billing.py", "bill", "lib/pay/billing.py", "docs/latest.py")


@pytest.fixture(autouse=True)
def links(project, write):
    write("src/pay/billing.py", "def charge_card():\n    pass\n")
    write("docs/other.py")
    (project / "bill").symlink_to("src/pay/billing.py")
    (project / "lib").symlink_to(project / "src")
    (project / "docs/latest.py").symlink_to("../bill")


@pytest.mark.parametrize("source", [*PATHS, "src/pay", "lib/", "src/**/*.py", "lib/**/*.py"])
def test_a_note_comes_by_every_path_whichever_it_was_stored_with(reader, agent, note, source):
    wanted = note("Amounts are in cents", source=source)
    uses = (
        Agent.read,
        Agent.edit,
        lambda agent, path: agent.use("Bash", command=f"cat {path}"),
        lambda agent, path: agent.use("Bash", command=f"sed -i s/a/b/ {path}"),
    )
    for number, (use, path) in enumerate(product(uses, PATHS)):
        assert shown(use(Agent(reader, str(number)), path)) == [wanted], (number, path)
    assert agent.read("docs/other.py") == ""


@pytest.mark.parametrize("glob", [*PATHS, "/bill", "src/**", "lib/**/*.py"])
def test_a_rule_comes_at_an_edit_by_every_path(reader, agent, note, glob):
    rule = note("Ask first", when=f"edit:{glob}")
    for path in PATHS:
        assert shown(Agent(reader, path).edit(path)) == [rule], path
    assert agent.edit("docs/other.py") == ""


def test_a_rule_holds_a_new_file_in_a_linked_folder(agent, note):
    note("Ask first", when="edit:src/**", hold=True)
    given = {"file_path": "lib/new.py", "content": ""}
    assert '"deny"' in agent.answer("ambient", tool_name="Write", tool_input=given)


def test_a_rule_on_a_folder_does_not_reach_what_is_merely_linked_from_there(agent, note):
    note("Never edit these", when="edit:docs/**")
    assert agent.edit("src/pay/billing.py") == ""


def test_a_script_and_its_symbols_are_known_through_a_link(reader, agent, note):
    own, on_symbol = note("Needs a key", source=PATHS[0]), note("charge_card retries twice")
    assert shown(agent.use("Bash", command="./bill --all")) == [own]
    assert shown(Agent(reader, "two").read("bill")) == [own, on_symbol]


def test_a_link_that_is_turned_to_another_file_takes_its_notes_along(reader, note, project, clock):
    wanted = note("Is read at start-up", source="bill")
    assert shown(Agent(reader, "one").read(PATHS[0])) == [wanted]
    (project / "bill").unlink()
    (project / "bill").symlink_to("docs/other.py")
    os.utime(project, (0, 0))  # the clock may not have ticked since the folder was listed
    assert Agent(reader, "two").read(PATHS[0]) == ""
    clock.advance(minutes=1)
    assert shown(Agent(reader, "three").read("docs/other.py")) == [wanted]


def test_a_link_into_another_repository_brings_the_notes_of_that_one(agent, project, tmp_path):
    library = repository(tmp_path / "library")
    [stored] = tool(library, "store", text="Is generated", source="README").entries
    (project / "about").symlink_to(library / "README")
    assert shown(agent.read("about")) == [stored.entry.id]


def test_a_link_in_another_worktree_is_followed_there(agent, note, project, tmp_path):
    wanted = note("Amounts are in cents", source=PATHS[0])
    git(repository(project), "worktree", "add", tmp_path / "feature")
    assert shown(agent.use("Read", file_path=f"{tmp_path}/feature/bill")) == [wanted]


def test_a_loop_or_a_link_to_nothing_still_has_its_own_notes(agent, note, project):
    for name, target in (("loop.py", "loop.py"), ("broken.py", "gone.py")):
        wanted = note(f"Made by the build, as {target}", source=name)
        (project / name).symlink_to(target)
        assert shown(agent.read(name)) == [wanted]
