"""Documents and commits that were fed in wholesale must do more to be shown than a note."""

from tests.support.agent import Agent, shown
from tests.support.transcripts import Chat

BILLING = "def charge_card(card):\n    return 1\n\n\ndef refund_order(order):\n    return 2\n"
MAIL = "Outgoing mail is queued in Redis, and retried three times when the SMTP server is down"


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


def test_an_edit_brings_two_commits_at_most_that_name_its_code(agent, fed, write, reader):
    write("a.py", BILLING)
    ids = [fed(f"Fix refund_order, take {n}", "a.py", commit=True) for n in range(3)]
    fed("Retry\nOnly charge_card does so.", "a.py", commit=True)
    fed("Reword some messages", "a.py", commit=True)
    assert agent.use("Read", file_path="a.py", offset=6, limit=1) == ""
    assert shown(agent.edit("a.py", "return 2", "return 3")) == [ids[2], ids[1]]
    assert agent.read("a.py") == ""
    assert Agent(reader, "two").edit("a.py", "return 1", "return 0") == ""


def test_only_a_search_for_a_name_in_its_heading_brings_another_files_piece(agent, fed, write):
    write("billing.py", BILLING)
    wanted = fed("Using charge_card:\nIt retries twice.", "api.md")
    fed("Tour:\nIn billing.py, try charge_card and refund_order.", "tour.md")
    assert agent.read("billing.py") == agent.use("Grep", pattern="refund_order") == ""
    assert shown(agent.use("Grep", pattern="charge_card")) == [wanted]


def test_a_prompt_needs_more_of_a_fed_entry_and_gets_one(agent, fed, note):
    ids = {fed(f"{MAIL}{end}", "mail.md") for end in (".", ", or slow.")}
    vague = "what happens to outgoing email when the SMTP server is unreachable?"
    assert agent("prompt", prompt=vague) == ""
    [given] = shown(agent("prompt", prompt="is outgoing mail retried when SMTP is down?"))
    assert given in ids
    wanted = note(MAIL)
    assert shown(agent("prompt", prompt=vague)) == [wanted]


def test_an_error_gets_only_a_fed_entry_that_quotes_it(agent, fed):
    fed("Fix the ModuleNotFoundError: no module named 'yaml'", "cli.py", commit=True)
    wanted = fed("Ports:\nOn `Address already in use`, stop the other server.", "run.md")
    assert agent.fail("make", "ModuleNotFoundError: No module named 'nope'") == ""
    assert shown(agent.fail("make", "OSError: [Errno 98] Address already in use")) == [wanted]


def test_beside_a_remembered_fix_come_only_deliberate_notes(agent, fed, note, reader):
    error = "OSError: Address already in use"
    Chat(reader).stumble("make", error, "PORT=81 make").feed()
    piece = fed("Ports:\nOn `Address already in use`, stop the other server.", "run.md")
    wanted = note(f"{error} means that the dev server is still running")
    _, *others = shown(agent.fail("make", error))
    assert others == [wanted] and piece not in others


def test_a_name_that_many_documents_use_still_brings_the_one_note_on_it(agent, fed, note, write):
    write("a.py", BILLING)
    for number in range(40):
        fed(f"Chapter {number} calls charge_card", "guide.md")
    wanted = note("charge_card is not idempotent")
    assert shown(agent.read("a.py")) == [wanted]
