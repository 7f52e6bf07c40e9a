"""What capture keeps of a conversation that has a secret or a private passage in it."""

from pathlib import Path

import pytest

from helix.entry.entry import Entry
from helix.entry.kinds import Episode
from helix.text.secrets import MASK
from helix.writer.writer import Writer
from tests.support.chat_samples import FOLDER, captured, read_chat_samples
from tests.support.processes import helix
from tests.support.traces import files_holding
from tests.support.transcripts import ENDING, REQUEST, entries_in

SAMPLES = read_chat_samples(FOLDER / "chat_development.jsonl")
PASSAGE = "<private>Hartmann owes us 4,200 euros</private>"
REWORDED = "The debtor in Bremen now gets a reminder, since the worker records each send first."
TAX = "Prices lack tax for customers in Austria"
REFUSAL = "The user doesn't want to proceed. To tell you how to proceed, the user said:\n"


def holding(reader, *words):
    return [word for word in words if files_holding(Path(reader.home.path), word)]


@pytest.mark.parametrize(
    "sample", SAMPLES, ids=[f"{s.language}-{n}" for n, s in enumerate(SAMPLES)]
)
def test_no_part_of_a_secret_typed_in_chat_is_stored(reader, sample):
    assert sample.kept_parts(captured(reader, sample)) == []


@pytest.mark.parametrize("sample", SAMPLES[::20], ids=lambda sample: sample.language)
def test_the_check_of_a_sample_fails_without_masking(reader, sample):
    assert set(sample.secrets) <= set(sample.kept_parts(captured(reader, sample, masks=False)))


def test_a_request_stays_though_the_reply_asks_for_a_password(chat):
    chat.user(REQUEST).agent("What is the password?").work("sunflower")
    [episode] = chat.episodes()
    assert (episode.request, episode.steering, episode.conclusion) == (REQUEST, (MASK,), ENDING)


@pytest.mark.parametrize("way", ["prompt", "queued", "rejection", "answer"])
def test_a_private_turn_keeps_none_of_the_agents_words(chat, reader, way):
    said = f"Never mail invoices twice. {PASSAGE}"
    chat.user(f"{REQUEST} {said}" if way == "prompt" else REQUEST)
    if way == "queued":
        chat.row("queue-operation", operation="enqueue", content=said)
    reason = said if way == "rejection" else "Never send mail from a script"
    chat.tool("Bash", {"command": "mail bremen"}, REFUSAL + reason, error=True)
    answers = {"Is it the Bremen account?": said if way == "answer" else "The larger account"}
    chat.tool("AskUserQuestion", {}, toolUseResult={"answers": answers})
    chat.common["gitBranch"] = "fix/hartmanngmbh"
    [episode] = chat.edit("mail/bremen.py").agent(REWORDED).episodes()
    assert episode.request.startswith(REQUEST) and episode.conclusion == MASK
    assert holding(reader, "Hartmann", "hartmann", "4,200", "Bremen", "bremen", "debtor") == []


@pytest.mark.parametrize("has_edits", [True, False])
def test_work_before_a_private_turn_keeps_its_episode(chat, has_edits):
    chat.work().user(f"No, the worker must mail this invoice again. {PASSAGE}")
    (chat.edit("mail/worker.py") if has_edits else chat).agent(REWORDED)
    [episode] = chat.episodes()
    assert (episode.conclusion, list(episode.edited)) == (ENDING, ["mail/worker.py"])


@pytest.mark.parametrize(
    ("passage", "said", "kept"),
    [
        (PASSAGE, "HARTMANN's rate of 4200.00 is set.", f"{MASK}'s rate of {MASK} is set."),
        (
            PASSAGE,
            "I set hartmannRate to 4.2k, or 4 200.",
            f"I set {MASK}Rate to {MASK}, or {MASK}.",
        ),
        (
            "<private>Ask Will Müller</private>",
            "Will Mueller will pay.",
            f"{MASK} {MASK} will pay.",
        ),
        (
            "<private>Иванов должен 15000</private>",
            "Счёт Иванову: 15 000.",
            f"Счёт {MASK}: {MASK}.",
        ),
        (
            "<private>王伟的月薪是42000元</private>",
            "已为王伟记下4.2万。",
            f"已为{MASK}记下{MASK}。",
        ),
        ("<private>田中さんは来月退職</private>", "田中様の税率です。", f"{MASK}様の税率です。"),
    ],
)
def test_later_turns_lose_the_names_and_figures_of_a_passage(chat, passage, said, kept):
    chat.work(f"{REQUEST} {passage}").work(TAX, f"Austria had no rate. {said}", "tax.py")
    assert chat.episodes()[-1].conclusion == f"Austria had no rate. {kept}"


def test_later_file_names_and_requests_lose_them_too(chat, reader):
    chat.work(f"{REQUEST} {PASSAGE}").user(f"{TAX}. Always bill Hartmann by post.")
    chat.edit("tax/hartmanngmbh.py").edit("tax/rates.py").agent("Austria had no rate, and has one.")
    assert list(chat.episodes()[-1].edited) == ["tax/rates.py"]
    assert holding(reader, "Hartmann", "hartmann") == []


def test_a_compaction_masks_old_episodes_as_captured_and_notes_as_notes(reader):
    old = Episode("abc", request="Log in with Wb5yH8cJd3Rf", conclusion="Fixed in 3f78685.")
    with Writer(reader).changing(reader.view()) as change:
        change.add(Entry("conversations", old.text(), reader.now(), kind=old))
        change.add(Entry("builds", "The bucket is q7Xk2Lm9Zp4R", reader.now()))
    helix("topics", "compact", "--log", "--mask")
    [entry] = entries_in(reader)
    assert entry.text == old.text().replace("Wb5yH8cJd3Rf", MASK)
    assert holding(reader, "Wb5yH8cJd3Rf", "q7Xk2Lm9Zp4R") == ["q7Xk2Lm9Zp4R"]


@pytest.mark.parametrize("where", ["a queued path", "a plan"])
def test_a_passage_counts_though_the_rest_of_its_message_is_left_out(chat, where):
    passage = "<private>The customer is Zebulon Holdings</private>"
    if where == "a plan":
        chat.user(f"Implement the following plan:\n# {REQUEST}\n{passage}")
    else:
        chat.user(REQUEST)
        chat.row("queue-operation", operation="enqueue", content=f"/srv/mail is it. {passage}")
    [episode] = chat.edit("mail.py").agent("It now handles Zebulon Holdings.").episodes()
    assert "Zebulon" not in episode.text()


def test_a_discussion_of_credentials_keeps_its_words(chat):
    request = "A payload with a user_password went straight to the logs, so hide such fields."
    reply = (
        "Yes, but fold each name first, so that dashes and underscores count alike. Support looks "
        "customers up by their address, so that field has to stay readable, and the audit is only "
        "about what we send to the collector, which keeps events for a year."
    )
    chat.user(request).agent("Should I hide the password in headers too?")
    [episode] = chat.work(reply, "It hides password, token, api_key, and nothing else.").episodes()
    assert MASK not in episode.text() and reply in episode.text()
