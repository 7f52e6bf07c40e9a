import pytest
from hypothesis import given
from hypothesis import strategies as st

from helix.text.tokenizer import identifier_parts, query_terms, terms

NOTES = {
    "chinese": "重跑gen-itgc后用户身份验证失败",
    "glued": "这个问题拖了很久很久而且一直没有人愿意去处理所以先升级到3.12.1再改parse_config",
    "japanese": "りんごのデータベースをﾊﾞｯｸｱｯﾌﾟする",
    "thai": "ย้ายฐานข้อมูลตอนกลางคืน",
    "korean": "토큰이 만료됩니다",
    "russian": "Новые миграции блокируют таблицу",
    "french": "Le répertoire est plein",
    "german": "Die Größe stimmt",
    "apostrophe": "Please don't restart it",
    "path": "Look in a/b.py first",
    "scope": "Foo::bar leaks",
    "language": "The parser is C++ code",
    "letter": "Plan C failed",
    "quote": 'An "unclosed string',
    "keyword": "Columns must be NOT NULL",
    "identifier": "RateLimiter reads max_retry_count",
}


@pytest.mark.parametrize(
    ("query", "note"),
    [
        ("用户", "chinese"),
        ("身份验证", "chinese"),
        ("itgc", "chinese"),
        ("败", "chinese"),
        ("3.12.1", "glued"),
        ("ｐａｒｓｅ＿ｃｏｎｆｉｇ", "glued"),
        ("りんご", "japanese"),
        ("バックアップ", "japanese"),
        ("ข้อมูล", "thai"),
        ("토큰을", "korean"),
        ("миграция", "russian"),
        ("repertoire", "french"),
        ("re\u0301pertoire", "french"),
        ("grosse", "german"),
        ("don't", "apostrophe"),
        ("a/b.py", "path"),
        ("Foo::bar", "scope"),
        ("C++", "language"),
        ('"unclosed', "quote"),
        ("NOT", "keyword"),
        ("rate limiting", "identifier"),
        ("ratelimiter", "identifier"),
        ("maxRetryCount", "identifier"),
    ],
)
def test_a_note_is_found_by_its_words_however_they_are_spelt(call, query, note):
    call("batch", entries=[{"text": text} for text in NOTES.values()])
    assert call("search", query=query, mode="or").entries[0].entry.text == NOTES[note]


@pytest.mark.parametrize("mode", ["hybrid", "semantic", "and", "or"])
def test_no_query_is_a_syntax_error(call, mode):
    call("batch", entries=[{"text": text} for text in NOTES.values()])
    for query in ("(", "*", "\\", "a AND OR", "tag:", "\0", "\ud83d", "_", "x" * 100_000):
        assert call("search", query=query, mode=mode).text.startswith(("#", "no matches"))


def test_identifiers_split_at_underscores_and_capitals():
    assert identifier_parts("parseHTTPHeader_v2") == ["parse", "HTTP", "Header", "v2"]
    assert identifier_parts("getURLs") == ["get", "URLs"]


@given(st.text())
def test_a_text_has_every_term_that_it_asks_for_as_a_query(text):
    assert {term for term in query_terms(text) if term[0] != " "} <= set(terms(text))
