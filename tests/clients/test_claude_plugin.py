import json
import os

import pytest

from helix.clients.claude import plugin as claude_code
from helix.errors import HelixError
from tests.support.processes import HELIX, helix, run


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_install_and_uninstall_leave_everything_else_byte_for_byte(user_home):
    claude = user_home / ".claude"
    (claude / "skills/other").mkdir(parents=True)
    (claude / "skills/other/SKILL.md").write_text("mine")
    (claude / "settings.json").write_text('{ "hooks":{"Stop":[{"hooks":[{"command":"say"}]}]} }')
    before = tree(user_home)
    helix("hooks", "install")
    assert before.items() < tree(user_home).items()
    status = json.loads(helix("hooks", "status", "--json").stdout)
    assert (status["mode"], status["problems"], status["leftovers"]) == ("server", [], [])
    helix("hooks", "uninstall")
    assert tree(user_home) == before
    assert run("git", "status", "--porcelain").stdout == ""
    assert "not installed" in claude_code.problems()[0]


def test_every_program_is_named_by_its_absolute_path(tmp_path):
    folder = claude_code.install(command_only=True, folder="my kb")
    hooks = json.loads((folder / "hooks/hooks.json").read_text())["hooks"]
    commands = [group["hooks"][0]["command"] for [group] in hooks.values()]
    assert len(commands) == 9 and f"{HELIX} hook stop '{os.path.abspath('my kb')}'" in commands
    assert json.loads((folder / ".mcp.json").read_text())["mcpServers"]["helix"]["command"] == HELIX
    slash = {path.stem: path.read_text() for path in (folder / "commands").iterdir()}
    assert set(slash) == {"spiral", "compact", "context", "tokens"}
    assert all(f"!`{HELIX} spiral " in text for name, text in slash.items() if name != "context")
    assert claude_code.problems() == []


def test_an_outdated_plugin_is_reported_with_the_command_that_renews_it():
    folder = claude_code.install(command_only=True)
    (folder / "commands/tokens.md").unlink()
    [problem] = claude_code.problems()
    assert "commands/tokens.md" in problem and "`helix hooks install --command`" in problem
    claude_code.install()
    assert claude_code.problems() == []


def test_somebody_elses_folder_is_neither_overwritten_nor_removed():
    skill = claude_code.plugin_folder() / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("keys of the Helix editor")
    with pytest.raises(HelixError, match="move it away"):
        claude_code.install()
    assert not claude_code.uninstall()
    assert list(skill.parent.iterdir()) == [skill]


def test_what_the_original_left_is_named(user_home):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "/opt/helix hook stop"}]}]}
    (user_home / ".claude").mkdir()
    (user_home / ".claude/settings.json").write_text(json.dumps({"hooks": hooks}))
    (user_home / ".claude.json").write_text('{"mcpServers": {"helix": {}}}')
    for folder, content in ((".cargo", b"\x7fELF approve-mcp"), (".local", b"\x7fELF an editor")):
        (user_home / folder / "bin").mkdir(parents=True)
        (user_home / folder / "bin/helix").write_bytes(content)
    hook, server, program = claude_code.original_leftovers()
    assert "settings.json" in hook and ".claude.json" in server and ".cargo/bin/helix" in program


def test_install_and_status_say_which_mode_is_installed(tmp_path):
    said = helix("hooks", "install", "--command", "--dir", str(tmp_path)).stdout
    assert "every hook runs as a command" in said and "(--dir)" in said
    for action in ("install", "status"):
        said = helix("hooks", action).stdout
        assert "every hook but session" in said and "one for each project" in said
