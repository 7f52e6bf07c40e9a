import pytest

from helix.transfer.feed.commands import describe_commands
from helix.transfer.feed.files import feed_project
from helix.writer.writer import Writer

WORKFLOW = """jobs:
  check:
    steps:
      - run: pip install -e .[test]
      - run: |
          echo testing
          python -m pytest -x
      - name: lint
        run: ruff check src
"""


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                "package.json": '{"scripts": {"test": "x", "build": "y", "dev": "z"}}',
                "bun.lockb": "",
            },
            ["build: `bun run build` (package.json)", "test: `bun run test` (package.json)"],
        ),
        (
            {"Makefile": "CC := gcc\ntest: all\n\tx\nclean:\n", "go.mod": "module x"},
            [
                "build: `go build ./...` (go.mod)",
                "test: `make test` (Makefile)",
                "lint: `go vet ./...` (go.mod)",
            ],
        ),
        (
            {".github/workflows/ci.yml": WORKFLOW, "pyproject.toml": "[tool.pytest]"},
            [
                "test: `python -m pytest -x` (.github/workflows/ci.yml)",
                "lint: `ruff check src` (.github/workflows/ci.yml)",
            ],
        ),
        (
            {"pyproject.toml": "[tool.pytest]", "uv.lock": ""},
            ["test: `uv run pytest` (pyproject.toml)"],
        ),
        (
            {"services/api/pyproject.toml": "[tool.pytest]", "node_modules/x/go.mod": ""},
            ["in services/api, test: `pytest` (pyproject.toml)"],
        ),
        ({"mise.toml": "[tasks.fmt]\nrun = 'x'"}, ["format: `mise run fmt` (mise.toml)"]),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, []),
        ({"package.json": "[1]", "Taskfile.yml": "tasks: 3"}, []),
    ],
)
def test_each_purpose_takes_its_commands_from_the_surest_source(write, project, files, expected):
    for name, text in files.items():
        write(name, text)
    assert describe_commands(project, {}).splitlines()[1:] == expected


def test_the_briefing_leads_with_them_and_then_the_architecture(write, reader, call):
    write("README.md", "# Shop\n\nShop is a store for hats, with a cart and a checkout.\n")
    write("Cargo.toml", "[package]")
    write("package.json", "{ broken")
    assert "package.json" in feed_project(Writer(reader)).notices[0]
    lines = call("brief").text.splitlines()
    assert [line.split()[0] for line in lines[1:3]] == ["COMMANDS", "ARCHITECTURE"]
    assert "`cargo test`" in lines[1]


def test_commands_that_the_user_deleted_stay_deleted(write, reader, call):
    write("Cargo.toml", "[package]")
    feed_project(Writer(reader))
    call("edit", action="delete", match_str="cargo test")
    feed_project(Writer(reader))
    assert not list(reader.view().entries())
