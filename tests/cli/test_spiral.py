import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from helix.cli.app import app
from helix.store.layout import DATABASE, USES
from helix.store.status import job_status
from tests.support.processes import helix


def spiral(*arguments):
    result = CliRunner().invoke(app, ["spiral", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def store(reader, call):
    entries = [{"text": f"Shelf {n}\tholds the parcels for route {n * 7}"} for n in range(30)]
    entries.append({"text": "Refunds round down to the cent", "date": "2024-02-01"})
    call("batch", entries=entries)
    return reader.view().store


def test_status_counts_the_levels_and_says_how_to_turn_the_web_on(store):
    status = json.loads(spiral("status", "--json"))
    assert status["levels"] == {"L1": 30, "L2": 0, "L3": 0, "L4": 0, "L5": 1, "L6": 0}
    assert status["summaries"] == 0
    assert "helix config web.enabled true" in spiral("status")


def test_bars_have_their_levels_colours_unless_colour_is_off(store):
    terminal = os.environ | {"FORCE_COLOR": "1", "TERM": "xterm", "COLORTERM": "truecolor"}
    terminal.pop("NO_COLOR", None)
    assert "\x1b[38;2;6;182;212m" + "█" * 24 in helix("spiral", "status", env=terminal).stdout
    assert "[38;" not in helix("spiral", "status", env=terminal | {"NO_COLOR": "1"}).stdout


def test_search_shows_each_hits_level_and_is_no_use(store):
    assert spiral("search", "refund", "rounding").startswith("L5 #")
    assert json.loads(spiral("search", "shelf", "--limit", 2, "--json"))["entries"][1]["level"] == 1
    assert not os.path.exists(store.file(USES))


@pytest.mark.parametrize("budget", [0, 3, 40, 200])
def test_context_keeps_to_its_budget_and_tokens_accounts_for_it(store, budget):
    text = spiral("context", "--budget", budget)
    assert len(text) <= 4 * budget
    spent = json.loads(spiral("tokens", "--budget", budget, "--json"))
    assert spent["tokens"] == -(-len(text.rstrip("\n")) // 4)
    assert sum(level["entries"] for level in spent["levels"].values()) == text.count("#")
    assert spent["left_out"] == 31 - text.count("#")


def test_context_follows_its_query(store):
    found = json.loads(spiral("context", "money", "back", "--budget", 40, "--json"))["entries"]
    assert found[0]["text"] == "Refunds round down to the cent"


@pytest.mark.parametrize("command", ["status", "context", "tokens", "compact", "search x"])
def test_an_empty_folder_is_no_error(tmp_path, command):
    assert json.loads(spiral(*command.split(), "--dir", tmp_path / "new", "--json"))


def test_compact_runs_the_jobs_and_leaves_the_log_alone(store, call):
    call("search", query="refunds", mode="or")
    log = Path(store.log).read_bytes()
    assert json.loads(spiral("compact", "--json"))["levels"]["L4"] == 1
    assert Path(store.log).read_bytes() == log
    assert job_status(store, "enrich").last_run is None


def test_compact_names_the_job_that_failed(store):
    Path(store.file(DATABASE)).mkdir()
    done = helix("spiral", "compact", check=False)
    assert done.returncode == 1
    assert "evolve" in done.stderr
    assert len(done.stderr.splitlines()) == 1
