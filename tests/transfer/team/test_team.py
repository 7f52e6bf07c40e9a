import os

import pytest

from helix.clients.claude import plugin as claude_code
from helix.index.reader import open_reader
from tests.support.agent import Agent, run_job
from tests.support.claude import drive, find_client
from tests.support.processes import helix, helix_bg, wait_for
from tests.support.repository import commit, git, repository, tool, write

GITHUB_TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


class Clone:
    """A person with a home of their own."""

    def __init__(self, monkeypatch, root):
        self._patch, self.root = monkeypatch, root
        write(root.parent, "home/config.toml", '[llm]\nbackend = "none"\n')

    def enter(self):
        self._patch.setenv("HELIX_HOME", str(self.root.parent / "home"))
        self._patch.chdir(self.root)
        return self.root

    def __call__(self, name, **arguments):
        return tool(self.enter(), name, **arguments)

    def shares(self, text, **more):
        entry_id = self("store", text=text, terse=True, **more).entries[0].entry.id
        self.said = helix("share", entry_id, input="")
        commit(self.root)
        return entry_id

    def texts(self):
        self("topics")  # which asks the job for any files that have changed
        run_job(open_reader(), "team")
        return sorted(entry.text for entry in open_reader().view().entries())

    def file(self):
        [path] = self.root.glob(".helix/*.md")
        return path


@pytest.fixture
def team(tmp_path, monkeypatch):
    first = repository(tmp_path / "ada/shop")
    write(first, "tax.py", "def rate():\n    return 1\n")
    commit(first)
    git(tmp_path, "clone", first, tmp_path / "bob/shop")
    return Clone(monkeypatch, first), Clone(monkeypatch, tmp_path / "bob/shop")


def test_notes_shared_on_two_branches_merge_and_reach_both(team):
    ada, bob = team
    ada.shares("Rates are in basis points", source="tax.py:1")
    assert "Rates are in basis points" in ada.said.stdout
    git(bob.root, "switch", "-c", "work")
    bob.shares("Deploys happen on Tuesdays")
    git(bob.root, "pull", "--no-rebase", "--no-edit", "origin", "main")
    git(ada.root, "pull", "--no-rebase", bob.root, "work")
    assert ada.texts() == bob.texts() == ["Deploys happen on Tuesdays", "Rates are in basis points"]
    assert "the team's" in bob("search", query="rates").text
    write(bob.root, "tax.py", "def rate():\n    return 2\n")
    helix_bg("one-shot")
    assert "its code changed" in bob("search", query="rates").text


def test_edits_and_removals_are_followed_and_the_author_keeps_a_private_copy(team):
    ada, bob = team
    wanted = ada.shares("The port is 80")
    git(bob.root, "pull")
    bob.file().write_text(bob.file().read_text().replace("is 80", "is 81"))
    commit(bob.root)
    git(ada.root, "pull", bob.root, "main")
    assert ada.texts() == bob.texts() == ["The port is 81"]
    ada.enter(), helix("unshare", wanted), commit(ada.root), git(bob.root, "pull")
    assert (ada.texts(), bob.texts()) == (["The port is 81"], [])
    assert "team's" not in ada("read", id=wanted).text


def test_the_case_of_a_files_name_does_not_matter(team):
    ada, bob = team
    ada.shares("The port is 80")
    git(bob.root, "pull")
    bob.file().rename(bob.file().with_suffix(".MD"))
    write(bob.root, ".helix/Readme.md", "These are the team's notes.\n")
    assert bob.texts() == ["The port is 80"]
    assert "Readme" not in Agent(open_reader())("session", source="startup")


def test_switching_branches_neither_doubles_nor_loses_them_even_across_a_compaction(team):
    ada, bob = team
    for each in team:
        git(each.root, "branch", "before")
    ada.shares("The port is 80")
    git(bob.root, "pull")
    for each in team:
        assert each.texts() == ["The port is 80"]
        git(each.root, "switch", "before")
        assert each.texts() == ["The port is 80"] * (each is ada)
        each("topics", action="compact", log=True)
        git(each.root, "switch", "main")
        assert each.texts() == ["The port is 80"]


def rewrite(clone, old, new):
    clone.file().write_text(clone.file().read_text().replace(old, new))
    commit(clone.root)


def test_a_text_that_was_never_shared_outlives_a_change_of_the_file(team):
    ada, bob = team
    wanted = ada.shares("The port is 80")
    git(bob.root, "pull")
    reply = bob("edit", action="append", id=wanted, text="But not in Korea")
    assert f"`helix share {wanted}`" in reply.notices[0]
    rewrite(ada, "is 80", "is 81")
    git(bob.root, "pull")
    assert bob.texts() == ["The port is 80\nBut not in Korea", "The port is 81"]
    assert ada.texts() == ["The port is 81"]
    helix_bg("one-shot", env={"HELIX_HOME": str(bob.root.parent / "home")})
    assert "changed in two places" in bob("topics", action="insights").text


def test_an_old_branch_does_not_make_a_private_text_the_teams(team):
    ada, _ = team
    wanted = ada.shares("The port is 80")
    git(ada.root, "branch", "old")
    helix("unshare", wanted), commit(ada.root)
    ada("edit", action="revise", id=wanted, text="Mine alone")
    git(ada.root, "switch", "old")
    assert ada.texts() == ["Mine alone", "The port is 80"]
    assert not ada("search", query="alone").entries[0].entry.origin


def test_another_worktree_neither_reverts_an_entry_nor_keeps_a_removed_rule_in_force(team):
    ada, bob = team
    wanted = ada.shares("The port is 80", when="always")
    git(bob.root, "pull")
    git(bob.root, "branch", "old")
    rewrite(ada, "is 80", "is 81")
    git(bob.root, "pull")
    assert bob.texts() == ["The port is 81"]
    git(bob.root, "worktree", "add", bob.root.parent / "old", "old")
    assert bob.texts() == ["The port is 81"]
    bob.file().unlink()
    assert bob.texts() == ["The port is 80"]
    assert wanted not in Agent(open_reader())("session", source="startup")


def test_an_author_is_told_that_the_team_removed_a_rule(team):
    ada, _ = team
    ada.shares("Use bun", when="always")
    ada.file().unlink()
    ada.texts()
    assert "not in .helix/ here" in Agent(open_reader())("session", source="startup")


def test_restoring_a_version_does_not_share_it_again(team):
    ada, _ = team
    wanted = ada.shares("The port is 80")
    ada("edit", action="revise", id=wanted, text="The port is 81")
    helix("unshare", wanted)
    said = ada("edit", action="restore", id=wanted).text
    assert "is 80" in said and ".helix" not in said


def test_a_deleted_entry_can_still_be_unshared(team):
    ada, _ = team
    wanted = ada.shares("The port is 80")
    ada("edit", action="delete", id=wanted)
    helix("unshare", wanted)
    assert ada.texts() == [] and not (ada.root / ".helix").exists()


def test_an_older_file_does_not_undo_what_a_sync_brought(team, tmp_path):
    laptop, desktop = team
    wanted = laptop.shares("The port is 80")
    git(desktop.root, "pull")
    assert desktop.texts() == ["The port is 80"]
    laptop("edit", action="revise", id=wanted, text="The port is 81")
    helix("share", wanted, input="")
    for each in team:
        each.enter(), helix("sync", tmp_path / "box")
    desktop.file().touch()
    assert desktop.texts() == ["The port is 81"]


def test_a_shared_file_cannot_touch_a_private_entry(team):
    ada, bob = team
    private = bob("store", text="Mine alone").entries[0].entry.id
    given = ada.shares("The port is 80")
    text = (
        ada.file().read_text().replace("topic:", f"supersedes: [{private}]\nscope: global\ntopic:")
    )
    write(bob.root, ".helix/one.md", text)
    write(bob.root, ".helix/two.md", text.replace(given, private).replace("80", "81"))
    assert bob.texts() == ["Mine alone", "The port is 80", "The port is 81"]
    assert "superseded" not in bob("read", id=private).text
    assert not open_reader().view("global").size


@pytest.mark.parametrize(
    "harm",
    [
        lambda text: text[: len(text) // 2],
        lambda text: text.replace("The port is 80", "<<<<<<< a\n81\n=======\n82\n>>>>>>> b"),
        lambda text: text.replace("topic:", "source: ../../.ssh/id_rsa\ntopic:"),
        lambda text: text.replace("topic:", "source: /etc/passwd\ntopic:"),
        lambda text: text.replace("topic:", "source: ' /etc/passwd'\ntopic:"),
        lambda text: text.replace("topic:", "source: outside/passwd\ntopic:"),
        lambda text: text.replace("topic:", "when: ['run:*']\ntopic:"),
    ],
)
def test_an_unsound_file_is_named_and_its_entry_stays_as_it_was(team, harm):
    ada, bob = team
    ada.shares("The port is 80")
    git(bob.root, "pull")
    assert bob.texts()
    (bob.root / "outside").symlink_to("/etc")
    bob.file().write_text(harm(bob.file().read_text()))
    assert bob.texts() == ["The port is 80"]
    assert bob.file().name in Agent(open_reader())("session", source="startup")


def test_sharing_masks_again_and_refuses_what_is_not_a_note(team):
    ada, _ = team
    ada.enter()
    helix("store", f"The token is {GITHUB_TOKEN}", "--no-mask")
    helix("feed", "tax.py")
    secret, fed = (entry.id for entry in open_reader().view().entries())
    assert "masked" in helix("share", secret, input="").stderr
    assert GITHUB_TOKEN not in ada.file().read_text()
    assert [text for text in ada.texts() if "token" in text] == [f"The token is {GITHUB_TOKEN}"]
    assert "never shared" in helix("share", fed, input="", check=False).stderr


def test_a_teammates_agent_is_given_a_shared_note_and_a_shared_rule(team, user_home):
    ada, bob = team
    ada.shares("Rates are in basis points", source="tax.py:1")
    ada.shares("Never push to main", when="run:git push")
    git(bob.root, "pull")
    bob.texts()
    claude_code.install()
    environment = {"HELIX_AUTOSTART": "0", "HELIX_HOME": os.environ["HELIX_HOME"]}
    read = {"name": "Read", "input": {"file_path": str(bob.root / "tax.py")}}
    done = drive(find_client(), user_home, bob.root, [read], env=environment)
    assert done.reached_model("Rates are in basis points")
    assert done.reached_model("Never push to main (run:git push; the team's")
    assert git(bob.root, "status", "--porcelain") == ""


def test_hooks_and_searches_leave_the_files_to_the_job_and_a_late_rule_still_comes(
    team, monkeypatch
):
    ada, bob = team
    ada.shares("Never push to main", when="always")
    git(bob.root, "pull")
    bob.enter()
    agent = Agent(reader := open_reader())
    assert agent("session", source="startup") == agent("prompt", prompt="Fix the tax rate") == ""
    assert "are being read" in bob("search", query="push").full_text()
    assert not os.path.exists(reader.view().store.log)

    monkeypatch.setenv("HELIX_AUTOSTART", "1")
    try:
        wait_for(lambda: "Never push" in bob("search", query="push").text)
    finally:
        helix_bg("stop")
    assert "Never push to main" in agent("prompt", prompt="Go on")
    assert agent("prompt", prompt="Go on") == ""


def test_a_tag_of_ones_own_outlives_every_change_of_the_files_text(team):
    ada, bob = team
    note = ada.shares("Rates are in percent")
    git(bob.root, "pull")
    bob("edit", action="tag", id=note, tags=["mine"])
    for old, new in (("percent", "permille"), ("permille", "basis points")):
        bob("topics", action="compact", log=True)
        bob.file().write_text(bob.file().read_text().replace(old, new))
        assert bob.texts() == [f"Rates are in {new}"]
    assert bob("read", id=note).entries[0].entry.tags == ("mine",)


def test_one_shot_takes_in_the_files_of_a_fresh_clone(team):
    ada, bob = team
    wanted = ada.shares("The port is 80")
    git(bob.enter(), "pull")
    helix_bg("one-shot")
    assert open_reader().view().get(wanted).text == "The port is 80"
