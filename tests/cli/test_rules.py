import json

import pytest

from helix.proposals.moments import likely_moments
from tests.support.agent import Agent
from tests.support.processes import helix
from tests.support.repository import write

BUN = "Use bun, never npm."


def listed():
    return json.loads(helix("rules", "--json").stdout)


def test_a_proposal_does_nothing_until_it_is_accepted(reader, project):
    write(project, "CLAUDE.md", BUN)
    [proposal] = listed()["proposals"]
    assert proposal["text"] in helix("init").stdout
    assert Agent(reader).use("Bash", command="npm i") == ""

    helix("rules", "accept", proposal["id"])
    assert proposal["text"] in Agent(reader).use("Bash", command="npm i")
    assert [rule["came"] for rule in listed()["rules"]] == [1] and listed()["proposals"] == []


def test_a_dismissed_proposal_stays_so_in_other_words_and_after_compaction(project, call):
    write(project, "CLAUDE.md", BUN)
    helix("rules", "dismiss", listed()["proposals"][0]["id"])
    call("topics", action="compact", log=True)
    write(project, "CLAUDE.md", "Always use bun, never npm")
    assert listed()["proposals"] == []


def test_an_instruction_keeps_a_heading_that_forbids_it_and_a_private_one_is_left_out(project):
    private = "<private>\n\nNever push the deal.\n\n</private>"
    write(project, "AGENTS.md", f"{private}\n## Never\n- Run `docker system prune`\n")
    assert [p["text"] for p in listed()["proposals"]] == ["Never: Run `docker system prune`"]


def test_instruction_files_offer_what_has_a_moment(project):
    write(
        project,
        "CLAUDE.md",
        "# Rules\n- **Never** push to main.\n- Always be kind.\n```\nnever push\n```",
    )
    write(
        project,
        ".cursor/rules/ui.mdc",
        "---\nglobs: *.tsx,web/**\n---\nAlways use function components.",
    )
    assert [(p["text"], p["when"], p["file"]) for p in listed()["proposals"]] == [
        ("Never push to main.", ["run:git push"], "CLAUDE.md"),
        ("Always use function components.", ["edit:*.tsx", "edit:web/**"], ".cursor/rules/ui.mdc"),
    ]
    helix("rules", "add", "Do not push to main")
    assert len(listed()["proposals"]) == 1


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("Use uv instead of pip", ("run:pip",)),
        ("Not on master.", ("run:git commit", "run:git push")),
        ("Never edit src/generated/ by hand", ("edit:src/generated/",)),
        ("Never use `git commit --no-verify`.", ("run:git commit --no-verify",)),
        ("Don't force-push.", ("run:git push --force",)),
        ("Never edit `src/gen/` by hand; run `make proto`", ("edit:src/gen/",)),
        ("Keep it short and/or plain", ()),
    ],
)
def test_a_likely_moment(text, when):
    assert likely_moments(text) == when


@pytest.mark.parametrize("form", ["json", "markdown"])
def test_a_rule_survives_an_export(tmp_path, form):
    helix("rules", "add", "Careful", "--when", "edit:*.[ch]", "--when", "run:make -B", "--hold")
    saved = tmp_path / "export"
    if form == "json":
        saved.write_text(helix("export").stdout)
    else:
        helix("export", "--markdown", str(saved))
    helix("import", str(saved), "--dir", other := str(tmp_path / "other"))
    [rule] = json.loads(helix("rules", "--json", "--dir", other).stdout)["rules"]
    assert (rule["when"], rule["hold"]) == (["edit:*.[ch]", "run:make -B"], True)
    helix("edit", "revise", "--id", rule["id"], "--no-hold")
    assert [rule["hold"] for rule in listed()["rules"]] == [False]
