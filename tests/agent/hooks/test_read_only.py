"""No hook and no search writes a log, whatever is waiting to be written."""

import shutil
from pathlib import Path

from helix.hook_list import HOOKS
from helix.transfer.team import shared_file
from tests.support.homes import LoneHome

FORMAT_1_LOG = Path(__file__).parents[2] / "compat/homes/0.2.0/home/projects/shop/data.log"


def test_hooks_and_searches_leave_a_migration_and_a_teams_file_to_the_jobs(
    agent, reader, call, write, tmp_path
):
    call("store", text="This makes the store.", terse=True)
    shutil.copy(FORMAT_1_LOG, log := Path(reader.view().store.log))
    teammate = LoneHome(tmp_path / "teammate")
    rule = teammate.store("Use bun.", when="always")
    write(".helix/bun.md", shared_file.written(teammate.view.get(rule)).decode())

    write("cart.py")
    agent.fail("pytest -q", "KeyError: 'voucher'")
    agent.edit("cart.py")
    agent.succeed("pytest -q")
    for hook in HOOKS:
        agent.answer(hook, source="startup", prompt="Why does the mail time out?")
    assert "60 seconds" in call("search", query="mail timeout").text
    call("brief"), call("read", topic="mail"), call("topics")

    assert log.read_bytes() == FORMAT_1_LOG.read_bytes()
    assert log.with_name("team.asked").exists()
