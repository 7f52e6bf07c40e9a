from hypothesis import given
from hypothesis import strategies as st

from helix.entry.entry import Entry
from pipelines.compress.extract import candidates, excerpt
from pipelines.compress.job import Advice, summarise
from tests.support.old_notes import FONTS, RETRIES

SENTENCES = [f"{part.rstrip('.')}." for text in (*RETRIES, *FONTS) for part in text.split(". ")]
PIECES = st.sampled_from([*SENTENCES, "\n", "\n\n- ", "def f(x):\n"]) | st.text(max_size=30)


def entries(*texts):
    return [Entry("shop", text, date, f"{date:08}") for date, text in enumerate(texts)]


@given(st.lists(st.lists(PIECES, min_size=1).map(" ".join), min_size=2, max_size=6), st.booleans())
def test_summary_is_at_most_a_quarter_and_has_only_the_originals_words(texts, advised):
    originals = entries(*texts)
    advice = Advice("small", "Retried payment webhooks") if advised else None
    if summary := summarise(originals, advice):
        assert len(summary.headline + summary.text) <= len("".join(texts)) / 4
        squeezed = ["".join(text.split()) for text in texts]
        for line in summary.text.split("\n"):
            quoted = "".join(line[2:].split())
            assert line[2] == "`" or any(quoted in text for text in squeezed)


def test_of_two_versions_of_a_fact_the_newer_is_quoted():
    versions = entries("The mail timeout is 30 seconds.", "The mail timeout is 60 seconds.")
    assert excerpt(candidates(versions), 500) == "- The mail timeout is 60 seconds."


def test_sentence_that_leans_on_an_omitted_one_is_not_quoted():
    text = "Use the queue. The old way was to call the mailer. This is slow and must be avoided."
    assert "This is slow" not in excerpt(candidates(entries(text)), 500)


def test_detail_that_gives_a_reason_goes_before_one_that_does_not():
    text = "Use the queue. Workers are named after rivers. Mail waits because SMTP is slow."
    shown = excerpt(candidates(entries(text)), 55)
    assert shown == "- Use the queue.\n  Mail waits because SMTP is slow."
