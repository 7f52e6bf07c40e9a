import json
from pathlib import Path

import pytest

from helix.entry.masking import Masking
from helix.text.secrets import MASK, has_private_passage
from tests.support.processes import helix
from tests.support.traces import files_holding

PASSAGES = [
    "<private>The lease ends on Friday. mysql -u root -pS3cretPw9</private>",
    "<private>The lease, at https://app:S3cretPw9</private>",
    "<private>One <private>lease</private> and another lease</private>",
    "<PRIVATE >The lease</ Private>",
    '<private reason="legal">The lease\n\n## ends\n\nThe lease</private>',
    "<private>`lease` and `</private>` and the lease</private>",
]
MENTIONS = [
    "Put it between `<private>` and `</private>`, and it is left out.",
    "Write `<private>…</private>` around it.",
    "A <private> tag keeps text out, and the rest stays.",
    'if text.startswith("<private>"):\n    return None',
    'pattern = re.compile(r"<private>(.*)")\nreturn pattern',
    "/// <summary>Marks a member as <private> to its assembly.</summary>\npublic void Hide() {}",
    "/**\n * Logs show <private> in place of a value.\n */\nvoid log();",
    "```\nuser: <private>\n```\nThat is how the log reads.",
    "fn sign(key: PKey<Private>) -> Signature",
    "<Reference><Private>False</Private></Reference>",
]


@pytest.mark.parametrize("passage", PASSAGES)
def test_a_private_passage_goes_whole(passage):
    assert Masking().text(f"Before {passage} after") == f"Before {MASK} after"
    assert has_private_passage(passage)


@pytest.mark.parametrize(
    "passage", ["<private>The lease\n\nends", "<private>A <private>b</private> lease"]
)
def test_an_unclosed_passage_runs_to_the_end(passage):
    assert Masking().text(f"See `<private>`. Then{passage}") == f"See `<private>`. Then{MASK}"


@pytest.mark.parametrize("text", MENTIONS)
def test_a_mention_of_the_tag_is_no_passage(text):
    assert Masking().text(text) == text
    assert not has_private_passage(text)
    assert Masking().text(f"{text}\n<private>lease</private> end") == f"{text}\n{MASK} end"


@pytest.mark.parametrize("passage", [PASSAGES[0], PASSAGES[4], "<Private>The lease ends."])
def test_no_way_in_stores_a_private_passage(passage, call, reader, project):
    text = f"Deploys go out on Tuesdays, after the review of the week.\n\n{passage}"
    stored = call("store", text=text).entries[0].entry
    call("edit", action="append", id=stored.id, text=passage)
    call("edit", action="revise", id=stored.id, text=f"Revised. {text}")
    call("topics", action="checkpoint", task=f"Deploy {passage}", next=f"One; {passage}")
    (project / "NOTES.md").write_text(f"# Fed\n\n{text}\n")
    (project / "note.md").write_text(f"Imported. {text}\n")
    (project / "notes.jsonl").write_text(json.dumps({"text": f"A line. {text}"}) + "\n")
    helix("feed", project / "NOTES.md")
    helix("import", project / "note.md")
    helix("import", project / "notes.jsonl")
    assert sum("Tuesdays" in entry.text for entry in reader.refresh().view().entries()) == 4
    assert files_holding(Path(reader.home.path), "lease") == []


def test_a_fed_file_that_mentions_the_tag_keeps_its_text(reader, project):
    (project / "README.md").write_text(f"# Privacy\n\n{MENTIONS[0]} The ledger stays in the log.\n")
    (project / "Member.cs").write_text(
        "/// <summary>Marks a member as <private> to its assembly, so that the ledger\n"
        "/// of another assembly cannot read it.</summary>\npublic class Member {}\n"
    )
    helix("feed", project / "README.md", project / "Member.cs")
    assert sum("ledger" in entry.text for entry in reader.refresh().view().entries()) == 2


def test_a_placeholder_is_no_tag():
    text = "Run ssh -i <private key> and then deploy."
    assert Masking().text(text) == text
