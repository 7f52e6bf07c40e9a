import json

import pytest
from click.testing import CliRunner

from helix.cli.app import app
from helix.store.config import config_keys, load_config
from helix.store.home import Home


@pytest.fixture
def path(user_home):
    return user_home / ".helix-kb/config.toml"


def config(*words):
    return CliRunner().invoke(app, ["config", *words], catch_exceptions=False)


def test_setting_a_key_keeps_comments_and_order(path):
    path.write_text('# mine\n[web]\nenabled = false  # for now\n\n[llm]\nbackend = "none"\n')
    assert config("web.enabled", "yes").stdout == "web.enabled = true\n"
    assert (
        path.read_text() == '# mine\n[web]\nenabled = true  # for now\n\n[llm]\nbackend = "none"\n'
    )
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("llm.model", "1.5", "1.5"),
        ("daemon.idle_minutes", "0.5", 0.5),
        ("hooks.disabled", "stop, prompt", ["stop", "prompt"]),
        ("hooks.disabled", "", []),
        ("web.allow_hosts", '["wiki.example"]', ["wiki.example"]),
        ("web.sites", '{numpy = "https://a.example"}', {"numpy": "https://a.example"}),
        ("web.sites", '{"numpy": "https://a.example"}', {"numpy": "https://a.example"}),
        ("web.sites.vue.js", "https://a.example", "https://a.example"),
    ],
)
def test_a_value_is_read_by_its_settings_type(key, text, value):
    assert config(key, text).exit_code == 0
    assert json.loads(config(key, "--json").stdout) == {key: value}


def test_all_settings_a_section_or_a_bare_value_are_shown():
    assert list(json.loads(config("--json").stdout)) == [key for key, _ in config_keys()]
    assert config("llm").stdout.startswith('llm.backend = "none"\nllm.model')
    assert config("llm.backend").stdout == "none\n"


def test_unset_brings_the_default_back():
    assert config("--unset", "llm.backend").stdout == 'llm.backend = "auto"\n'
    assert load_config(Home()).llm.backend == "auto"


def test_a_password_is_written_but_not_shown(path):
    shown = config("remote.url", "redis://:swordfish@queue").stdout + config().stdout
    assert "swordfish" not in shown
    assert "swordfish" in path.read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["llm.bakend", "none"], 'the nearest is "llm.backend"'),
        (["web.enable"], 'the nearest is "web.enabled"'),
        (["--unset", "idle_minutes"], 'the nearest is "daemon.idle_minutes"'),
        (["llm.backend", "gpt"], "give one of"),
        (["web.enabled", "maybe"], "true or false"),
        (["daemon.idle_minutes", "0"], "above 0"),
        (["daemon.idle_minutes", "null"], "above 0"),
        (["hooks.disabled", "stop,nope"], "a list of"),
    ],
)
def test_a_wrong_key_or_value_is_refused_and_changes_nothing(path, words, cause):
    before = path.read_text()
    result = config(*words)
    assert (result.exit_code, result.stderr.count("\n"), path.read_text()) == (1, 1, before)
    assert cause in result.stderr


def test_a_broken_file_is_repaired_one_key_at_a_time(path):
    path.write_text('[llm]\nbakend = "none"\n[web]\nenabled = "sometimes"\n')
    assert "llm.bakend" in config().stderr
    assert "web.enabled is changed, but" in config("web.enabled", "true").stderr
    assert config("--unset", "llm.bakend").exit_code == 0
    assert load_config(Home()).web.enabled


def test_a_file_that_is_not_toml_is_left_alone(path):
    path.write_text("[llm\n")
    assert "line 1" in config("llm.backend", "none").stderr
    assert path.read_text() == "[llm\n"


def test_a_linked_file_stays_linked(path, tmp_path):
    path.rename(tmp_path / "dotfile.toml")
    path.symlink_to(tmp_path / "dotfile.toml")
    config("web.enabled", "true")
    assert "enabled = true" in (tmp_path / "dotfile.toml").read_text()
