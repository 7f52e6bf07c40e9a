"""What a prompt is about, apart from what was pasted into it."""

import pytest

from helix.text.matter import Matter, matter_of

QUESTION = "Why does the mail queue drop its retries?"


@pytest.mark.parametrize(
    "said",
    [
        "Fix the mail retry in /users/{id}",
        "mail.py:42 drops the retry when SMTP is down, why?",
        "Bug: checkout: the mail queue drops retries",
        f"<task_description>\n{QUESTION}\n</task_description>",
    ],
)
def test_a_request_is_prose_however_it_is_punctuated(said):
    assert matter_of(said) == Matter(said, "")


@pytest.mark.parametrize(
    "pasted",
    [
        "2026-03-01 12:00:01 worker started",
        "mail.go:42:7: undefined: retry",
        "/app/mail.go:42 +0x1d",
        "zsh: no matches found: src/[slug].tsx",
        'File "mail.py", line 3, in send',
        "if (retries > 3) {",
        "queue.drop(job);",
    ],
)
def test_logs_and_code_are_pasted(pasted):
    assert matter_of(f"{QUESTION}\n{pasted}") == Matter(QUESTION, pasted)


@pytest.mark.parametrize("tag", ["system_instruction", "system-reminder", "ide_opened_file"])
def test_what_an_editor_adds_is_neither_even_if_it_was_cut_off(tag):
    added = f"<{tag}>Work in the folder of the billing service"
    assert matter_of(f"{added}</{tag}>\n{QUESTION}\n{added}") == Matter(QUESTION, "")
