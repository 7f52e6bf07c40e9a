"""Documents and commits that were fed in wholesale must do more to be shown than a note."""

from tests.support.agent import Agent, shown
from tests.support.processes import helix

BILLING = "def charge_card(card):\n    return 1\n\n\ndef refund_order(order):\n    return 2\n"
MAIL = "Outgoing mail is queued in Redis, and retried three times when the SMTP server is down"
CLOSE = "is outgoing mail queued in Redis and retried when SMTP is down?"


def test_a_file_never_gets_its_own_pieces(agent, fed, write):
    write("billing.md")
    fed("charge_card in billing:\nIt retries twice.", "billing.md")
    assert agent.read("billing.md") == ""
    assert agent.use("Bash", command="grep -q charge_card billing.md") == ""


def test_a_commit_does_not_come_merely_because_it_changed_the_file(agent, fed, note, write):
    write("a.py", BILLING)
    fed("Tidy up\n* fix * refactor * lint", "a.py", commit=True)
    assert agent.read("a.py") == ""
    wanted = note("Amounts are in cents", source="a.py")
    assert shown(agent.read("a.py")) == shown(Agent(agent.reader, "two").read("a.py")) == [wanted]


REASON = (
    "Round down in refund_order\n"
    + "The provider keeps amounts in whole cents, and rejects a refund above the charge. " * 8
    + "So never round half up here, because the last cent is then refused."
)


def test_the_commit_on_the_function_in_a_bug_report_gives_its_whole_reason(agent, fed, write):
    write("a.py", BILLING)
    fed(f"{REASON}\nAlso changed: b.py", "a.py", commit=True)
    said = agent("prompt", prompt="refund_order pays one cent less than it should. Please fix it.")
    assert REASON.partition("\n")[2] in said and "Also changed" not in said


def test_a_commit_that_is_near_the_task_comes_when_its_file_is_read(agent, fed, write, reader):
    write("a.py", BILLING)
    text = "Always round down\nThe provider rejects a refund above the charge, even by one cent."
    wanted = fed(text, "a.py", commit=True)
    report = "Customers complain that they get a cent less back than they paid. Fix the refund."
    assert shown(agent("prompt", prompt=report) + agent.read("a.py")) == [wanted]
    other = Agent(reader, "two")
    assert other("prompt", prompt="Add a dark theme to the header") + other.read("a.py") == ""


def test_a_commit_that_names_a_definition_comes_with_its_lines(agent, fed, write, reader):
    write("a.py", BILLING)
    wanted = fed(REASON, "a.py", commit=True)
    assert agent.read("a.py") == agent.edit("a.py", "return 1", "return 0") == ""
    assert shown(agent.use("Read", file_path="a.py", offset=5, limit=2)) == [wanted]
    assert shown(Agent(reader, "two").edit("a.py", "return 2", "return 3")) == [wanted]


def test_a_document_that_only_mentions_a_name_never_comes(agent, fed, write):
    write("billing.py", BILLING)
    fed("Using charge_card:\nIt retries twice.", "api.md")
    assert agent.read("billing.py") == agent.use("Grep", pattern="charge_card") == ""


def test_a_prompt_needs_more_of_a_document_than_of_a_note(agent, fed, note, reader):
    piece = fed(MAIL, "mail.md")
    vague = "what happens to outgoing email when the SMTP server is unreachable?"
    assert agent("prompt", prompt=vague) == ""
    wanted = note(f"{MAIL}.")
    assert shown(agent("prompt", prompt=vague)) == [wanted]
    assert shown(Agent(reader, "two")("prompt", prompt=CLOSE)) == [wanted, piece]


def test_a_document_whose_file_is_gone_stops_before_any_job_has_run(fed, reader, project):
    piece = fed(MAIL, "plan.md")
    assert shown(Agent(reader, "one")("prompt", prompt=CLOSE)) == [piece]
    (project / "plan.md").unlink()
    assert Agent(reader, "two")("prompt", prompt=CLOSE) == ""


def test_the_projects_commands_are_only_searched(agent, write):
    write("Makefile", "test:\n\tpytest\nlint:\n\truff check\n")
    helix("init")
    assert (
        agent("prompt", prompt="How to build, test and lint this project with the Makefile?") == ""
    )
    assert "make lint" in helix("search", "how to lint", "--expand").stdout


def test_an_error_gets_only_a_fed_entry_that_quotes_it(agent, fed):
    fed("Fix the ModuleNotFoundError: no module named 'yaml'", "cli.py", commit=True)
    wanted = fed("Ports:\nOn `Address already in use`, stop the other server.", "run.md")
    assert agent.fail("make", "ModuleNotFoundError: No module named 'nope'") == ""
    assert shown(agent.fail("make", "OSError: [Errno 98] Address already in use")) == [wanted]


def test_a_name_that_many_documents_use_still_brings_the_one_note_on_it(agent, fed, note, write):
    write("a.py", BILLING)
    for number in range(40):
        fed(f"Chapter {number} calls charge_card", "guide.md")
    wanted = note("charge_card is not idempotent")
    assert shown(agent.read("a.py")) == [wanted]
