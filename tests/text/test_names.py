import pytest

from helix.text.categories import cue_tags
from helix.text.names import tag_name, topic_name


@pytest.mark.parametrize(
    ("given", "name"),
    [("Shop / Order API", "shop/order-api"), ("../a//b_c/", "a/b-c"), ("Équipe", "équipe")],
)
def test_a_topic_has_one_spelling(given, name):
    assert topic_name(given) == topic_name(name) == name


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("#Gotchas", "gotcha"),
        ("retries", "retry"),
        ("caches", "cache"),
        ("patches", "patch"),
        ("status", "status"),
        ("redis", "redis"),
        ("kubernetes", "kubernetes"),
        ("C#", "c#"),
        ("node.js", "node.js"),
    ],
)
def test_a_tag_is_lower_case_and_singular(given, name):
    assert tag_name(given) == tag_name(name) == name


def test_only_an_opening_word_with_a_colon_gives_a_tag():
    assert cue_tags("How to: deploy") == ("how-to",)
    assert cue_tags("perf::timer is slow") == cue_tags("the gotcha: none") == ()
