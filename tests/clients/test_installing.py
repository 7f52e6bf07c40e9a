import json
import tomllib

import pytest

from helix.clients import client_named
from helix.errors import HelixError
from tests.support.repository import write

CONFIG = '# Mine\nmodel   = "gpt" # spaced\n\n[mcp_servers.other]\ncommand = "x"'
HOOKS = '{"hooks": {"PreToolUse": [ {"hooks": [{"type": "command", "command": "guard"}]} ]}}'


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", ["codex", "gemini"])
@pytest.mark.parametrize("has_files", [True, False])
def test_uninstalling_leaves_every_byte_as_it_was(user_home, name, has_files):
    if has_files:
        write(user_home, "dotfiles/config.toml", CONFIG)
        write(user_home, ".codex/hooks.json", HOOKS)
        (user_home / ".codex/config.toml").symlink_to(user_home / "dotfiles/config.toml")
        write(user_home, ".gemini/settings.json", "{ // mine\n}")
    client, before = client_named(name), contents(user_home)
    client.install("")
    once = contents(user_home)
    client.install("")
    assert contents(user_home) == once and client.is_installed()
    assert client.uninstall() and contents(user_home) == before
    assert not client.uninstall()


def test_what_the_user_changed_meanwhile_stays(user_home):
    write(user_home, ".codex/config.toml", CONFIG)
    write(user_home, ".codex/hooks.json", HOOKS)
    config, hooks = user_home / ".codex/config.toml", user_home / ".codex/hooks.json"
    client_named("codex").install("")
    assert config.read_text().startswith(CONFIG)
    config.write_text(config.read_text().replace("gpt", "later"))
    hooks.write_text(hooks.read_text().replace("guard", "later"))
    client_named("codex").uninstall()
    assert config.read_text().strip() == CONFIG.replace("gpt", "later")
    assert json.loads(hooks.read_text()) == json.loads(HOOKS.replace("guard", "later"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("config.toml", "a = "),
        ("hooks.json", "{,}"),
        ("hooks.json", "[]"),
        ("config.toml", "mcp_servers = 1"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_refused_and_nothing_changes(user_home, name, text):
    write(user_home, f".codex/{name}", text)
    before = contents(user_home)
    with pytest.raises(HelixError, match=f"{name} cannot be parsed"):
        client_named("codex").install("")
    assert contents(user_home) == before


def test_dotted_keys_later_comments_and_a_handler_in_our_group_stay_the_users(user_home):
    mine, later = 'mcp_servers.a.command = "x"\nmodel = "o3"\n', "\n# Why\n[tui]\nx = 1\n"
    write(user_home, ".codex/config.toml", mine)
    config, hooks = user_home / ".codex/config.toml", user_home / ".codex/hooks.json"
    client_named("codex").install("")
    assert tomllib.loads(config.read_text())["model"] == "o3"
    config.write_text(config.read_text() + later)
    listed = json.loads(hooks.read_text())
    listed["hooks"]["PreToolUse"][0]["hooks"].append({"command": "guard"})
    hooks.write_text(json.dumps(listed))
    client_named("codex").install("")
    assert hooks.read_text().count("hook ambient") == 1
    client_named("codex").uninstall()
    assert config.read_text() == mine + later
    assert "guard" in hooks.read_text() and "helix hook" not in hooks.read_text()
