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
    assert CONFIG in config.read_text()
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


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("config.toml", text) for text in ("", "\n", "a = 1", "a = 1\r\n\r\n", "# only\n")),
        ("config.toml", "#:schema config.json\nmcp_optional_startup_grace_ms = 5000\n"),
        ("config.toml", "#:schema config.json\n[tui]\n"),
        ("config.toml", 'a = """\n[mcp_servers.helix]\ncommand = "x"\n"""\n'),
        *(("hooks.json", text) for text in ("", " \n", "{}", "{\n}\n", '\ufeff{"hooks":{ }}')),
        ("hooks.json", '{\r\n\t"hooks": {\r\n\t\t"PreToolUse": [\r\n\t\t]\r\n\t}\r\n}'),
        ("hooks.json", '{\n  "hooks": {\n    "Stop": []\n  }\n}\n'),
        ("hooks.json", '{ "note": "caf\\u00e9 ]}", "n": 1.50 }'),
        ("hooks.json", HOOKS.replace("guard", "log && helix hook ambient --agent codex")),
    ],
)
def test_any_layout_comes_back_byte_for_byte_with_no_copy_kept(user_home, name, text):
    write(user_home, f".codex/{name}", text)
    before = contents(user_home)
    for home in ("", "/elsewhere"):
        client_named("codex").install(home)
    assert sorted(path.name for path in (user_home / ".codex").iterdir()) == [
        "config.toml",
        "hooks.json",
    ]
    assert all("trust" in problem for problem in client_named("codex").problems())
    client_named("codex").uninstall()
    assert contents(user_home) == before


@pytest.mark.parametrize("installs_again", [False, True])
@pytest.mark.parametrize("start", ["", 'a = "b"', 'a = "b"\n'])
@pytest.mark.parametrize(
    "lines", ['model = "o3"\n', '# Why\nnotify = [\n  ["x"],\n]\n\n[tui]\nx = 1', "# A remark\n"]
)
def test_lines_appended_to_the_config_survive(user_home, start, lines, installs_again):
    config = user_home / ".codex/config.toml"
    if start:
        write(user_home, ".codex/config.toml", start)
    client_named("codex").install("")
    config.write_text(config.read_text() + lines)
    if installs_again:
        client_named("codex").install("")
    client_named("codex").uninstall()
    assert config.read_text() == (f"{start.strip()}\n" if start else "") + lines


@pytest.mark.parametrize(
    "lines", ["enabled = false\n", "port = 2\n", '[mcp_servers.helix.env]\nKEY = "v"\n']
)
def test_a_line_that_would_change_another_table_stays_as_a_comment(user_home, lines):
    mine = f"{CONFIG}\nport = 1\n"
    write(user_home, ".codex/config.toml", mine)
    config = user_home / ".codex/config.toml"
    client_named("codex").install("")
    config.write_text(config.read_text() + lines)
    client_named("codex").uninstall()
    assert tomllib.loads(config.read_text()) == tomllib.loads(mine)
    assert all(f"# {line}" in config.read_text() for line in lines.splitlines())


@pytest.mark.parametrize("installs_again", [False, True])
def test_the_last_releases_copies_go_and_its_install_is_undone(user_home, old, installs_again):
    write(user_home, ".codex/config.toml", CONFIG)
    write(user_home, ".codex/hooks.json", HOOKS)
    before = contents(user_home / ".codex")
    old("hooks", "install", "--agent", "codex")
    assert list(user_home.glob(".codex/.*.before-helix"))
    if installs_again:
        assert "helix hooks install --agent codex" in client_named("codex").problems()[0]
        client_named("codex").install("")
        assert "trust" in client_named("codex").problems()[0]
        assert not list(user_home.glob(".codex/.*"))
    client_named("codex").uninstall()
    assert contents(user_home / ".codex") == before


@pytest.mark.parametrize("setting", ["omit_tools_from", "mcp_optional_startup_grace_ms"])
def test_a_setting_that_shows_codex_the_tools_is_missed_and_put_back(user_home, setting):
    client, config = client_named("codex"), user_home / ".codex/config.toml"
    client.install("")
    whole = config.read_text()
    config.write_text("".join(line for line in whole.splitlines(True) if setting not in line))
    assert "hide Helix's tools" in client.problems()[0]
    client.install("")
    assert config.read_text() == whole


def test_the_users_own_values_for_those_settings_stay(user_home):
    write(user_home, ".codex/config.toml", mine := "mcp_optional_startup_grace_ms = 0\n")
    client, config = client_named("codex"), user_home / ".codex/config.toml"
    client.install("")
    config.write_text(config.read_text().replace('["deferred"]', '["direct"]'))
    client.install("")
    client.uninstall()
    assert config.read_text() == f'{mine}# omit_tools_from = ["direct", "deferred"]\n'


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_a_file_that_the_user_put_in_helixs_folder_stays(user_home, name):
    write(folder := client_named(name).install(""), "hooks/mine.sh", "echo")
    client_named(name).install("")
    client_named(name).uninstall()
    assert [path.name for path in folder.rglob("*") if path.is_file()] == ["mine.sh"]
