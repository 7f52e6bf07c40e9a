import json
from pathlib import Path

import pytest

from helix.proposals.groups import PROPOSALS, likely_moments
from pipelines.propose import JOB
from pipelines.runtime.runner import Runner
from tests.support.agent import Agent
from tests.support.processes import helix
from tests.support.repository import write
from tests.support.traces import files_holding
from tests.support.transcripts import Chat

BUN = "Use bun, never npm."
REFUSED = "The user doesn't want to proceed with this tool use. To tell you how, the user said:\n"


def listed():
    return json.loads(helix("rules", "--json").stdout)


def say(reader, *prompts):
    chat = Chat(reader)
    for prompt in prompts:
        chat.user(prompt).agent("OK.")
    chat.feed()
    return chat


def test_what_is_said_in_two_conversations_is_proposed_and_does_nothing_until_accepted(reader):
    say(reader, f"Add a logout button. {BUN}", BUN)
    assert listed()["proposals"] == []
    say(reader, "never npm, use bun please")
    assert Runner(reader.home, reader.now).run_all([JOB], [reader.view().store]) == {}
    assert len(PROPOSALS.open(reader.view().store)) == 1
    [proposal] = listed()["proposals"]
    assert (proposal["when"], proposal["conversations"]) == (["run:npm"], 2)
    assert proposal["text"] in helix("init").stdout
    assert Agent(reader).use("Bash", command="npm i") == ""

    helix("rules", "accept", proposal["id"])
    assert proposal["text"] in Agent(reader).use("Bash", command="npm i")
    assert [rule["came"] for rule in listed()["rules"]] == [1] and listed()["proposals"] == []


def test_a_dismissed_proposal_stays_so_in_other_words_and_after_compaction(reader, call):
    say(reader, BUN), say(reader, BUN)
    helix("rules", "dismiss", listed()["proposals"][0]["id"])
    call("topics", action="compact", log=True)
    say(reader, "Always use bun, never npm")
    helix("feed", "--conversations")
    assert listed()["proposals"] == []


def test_a_reason_for_a_rejection_is_proposed_with_the_rejected_command(reader):
    chat = Chat(reader).user("Ship it")
    reason = "Staging belongs to the QA team"
    chat.tool(
        "Bash", {"command": "cd ops && fly deploy -a x | tail"}, REFUSED + reason, True
    ).feed()
    assert [(p["text"], p["when"]) for p in listed()["proposals"]] == [(reason, ["run:fly deploy"])]


def test_only_what_the_user_typed_is_proposed_and_a_fork_is_no_repetition(reader):
    for _ in range(2):
        Chat(reader).user("Look").tool("Read", {}, BUN).agent(BUN).feed()
    first, fork = say(reader, BUN), Chat(reader)
    fork.raw(Path(first.path).read_text().replace(first.session, fork.session).strip()).feed()
    assert listed()["proposals"] == []


def test_no_secret_private_or_forgotten_sentence_is_kept(reader):
    hidden = ("Always use password=CANARY77x", "<private>Hello. Never tell CANARY. Bye.</private>")
    say(reader, *hidden), say(reader, *hidden)
    assert files_holding(Path(reader.home.path), "CANARY") == []
    helix("forget", say(reader, "Never deploy CANARY on a Friday").session)
    helix("feed", "--conversations")
    assert files_holding(Path(reader.home.path), "CANARY") == []


def test_forgetting_one_conversation_keeps_what_others_said(reader):
    say(reader, BUN), say(reader, BUN)
    (other := Chat(reader)).work().feed()
    helix("forget", other.session)
    assert len(listed()["proposals"]) == 1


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
