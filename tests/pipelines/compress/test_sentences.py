import pytest

from helix.entry.entry import Entry
from helix.entry.kinds import Commit, Document
from pipelines.compress.statements import statements

PYTHON = '''\
@cached
def total(
    order: Order,
    tax: float,
) -> Money:
    """Sum the lines, with tax. Rounds once."""
    amount = sum(line.price for line in order.lines)
    return amount * (1 + tax)
'''
C = """\
/*
 * Free a connection and
 * its buffers. Not thread-safe.
 */
static void conn_free(struct conn *c)
{
  free(c->buffer);
  free(c);
}
"""
TOTAL = "`def total(order: Order, tax: float) -> Money`: Sum the lines, with tax."


def cut(text, **fields):
    return statements(Entry("shop", text, 0, **fields))


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Use v2.1, e.g. Redis. It is fast!", ["Use v2.1, e.g. Redis.", "It is fast!"]),
        ("Fix the cache\nIt leaked.", ["Fix the cache", "It leaked."]),
        ("# Rules\n- No tabs\n- No globals", ["Rules", "No tabs", "No globals"]),
        ("缓存会过期。请重新登录。", ["缓存会过期。", "请重新登录。"]),
        ("---\n\n42", []),
    ],
)
def test_prose_is_cut_into_whole_sentences(text, sentences):
    assert cut(text) == (sentences, [])


def test_wrapped_lines_are_joined_but_not_to_a_commits_subject():
    lines = ["It is safe to delete the cache folder while the server runs", "only on Linux."]
    assert cut("\n".join(lines))[0] == [" ".join(lines)]
    assert cut("\n".join(lines), kind=Commit("abc"))[0] == lines


def test_fenced_code_becomes_its_signature_and_purpose():
    text = f"Totals are computed once.\n```python\n{PYTHON}```\nDo not round twice."
    assert cut(text) == (["Totals are computed once.", "Do not round twice."], [TOTAL])


def test_pasted_code_is_recognised_without_a_fence_or_a_source():
    assert cut(f"How totals work\n{PYTHON}") == (["How totals work"], [TOTAL])


def test_fed_code_takes_its_purpose_from_the_comment_above():
    signature = "`static void conn_free(struct conn *c)`: Free a connection and its buffers."
    assert cut(C, source="conn.c:10", kind=Document("conn.c")) == ([], [signature])


def test_huge_text_is_read_only_at_its_start_and_never_cut_within_a_sentence():
    assert set(cut("The cache is cold. " * 50_000)[0]) == {"The cache is cold."}
