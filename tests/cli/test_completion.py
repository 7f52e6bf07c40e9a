import os
import shutil

import pytest
from click.testing import CliRunner

from helix.cli.app import app
from tests.support.processes import BIN, run


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("helix sea", ["search"]),
        ("helix edit re", ["rename", "repeat", "restore", "revise"]),
        ("helix edit rename sh", ["shop/api"]),
        ("helix search --tag m", ["money"]),
        ("helix search --mode s", ["semantic"]),
        ("helix config llm.b", ["llm.backend"]),
    ],
)
def test_commands_choices_topics_and_tags_are_completed(call, line, offered):
    call("store", text="x", topic="shop/api", tags="money")
    asked = {"_HELIX_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": line.count(" ")}
    result = CliRunner().invoke(app, prog_name="helix", env={k: str(v) for k, v in asked.items()})
    assert result.stdout.split() == [f"plain,{word}" for word in offered]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_script_works_in_bash():
    script = """eval "$(helix completion)"; COMP_WORDS=(helix top); COMP_CWORD=1
    _helix_completion helix; echo "${COMPREPLY[@]}" """
    environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}", "SHELL": "/bin/bash"}
    assert run("bash", "-c", script, env=environment).stdout == "topics\n"
