import pytest

from helix.index.embedding import thresholds
from helix.index.embedding.model import Embedder
from helix.index.embedding.record import read_record
from helix.store.config import Embedding
from helix.text.comparison import Comparison, compare

CONFLICTS = [
    ("The mail timeout is 30 seconds", "The mail timeout is 60 seconds", '"30" became "60"'),
    ("The mail timeout is 30s", "The mail timeout is 2 minutes", '"30 s" became "2 minutes"'),
    (
        "The mail timeout is 30 seconds",
        "The mail timeout was raised to 60 seconds after the outage",
        '"30" became "60"',
    ),
    ("CI runs on Python 3.11", "CI runs on Python 3.13", '"3.11" became "3.13"'),
    ("Use the ORM for bulk inserts", "Never use the ORM for bulk inserts", 'newer says "Never"'),
    (
        "Don't run tests in parallel, they share a database",
        "Run tests in parallel, each worker has its own schema",
        'older says "not"',
    ),
    ("The cart isn't thread safe", "The cart is thread safe", 'older says "not"'),
    ("Gzip is enabled for the API", "Gzip is disabled for the API", '"enabled" became "disabled"'),
    ("Migrate before the deploy", "Migrate after the deploy", '"before" became "after"'),
    ("Sessions are stored in Redis", "Sessions are stored in Postgres", '"Redis" became'),
    ("We use pnpm to install packages", "We use yarn to install packages", '"pnpm" became "yarn"'),
]
REPEATS = [
    ("Refunds round down to the cent", "Refunds round down to the cent"),
    ("Refunds round down to the cent.", "refunds are rounded down to the cent"),
    ("Refunds round down to the nearest cent", "Refunds always round down to the nearest cent!"),
    (
        "Run the migrations before you start the server",
        "Before starting the server, run migrations",
    ),
]
DIFFERENT = [
    ("The mail timeout is 30 seconds", "The upload timeout is 60 seconds"),
    ("Retries for mail: 3", "Retries for uploads: 5"),
    ("Test 1042 is flaky on a slow disk", "Test 1077 is flaky on a slow disk"),
    ("Fix a leak in parse_header", "Fix a leak in parse_cookie"),
    ("The cart is not thread safe", "The mailer is thread safe"),
    ("Orders are cached for an hour", "Invoices are cached for an hour"),
    ("Refunds round down, because the ledger rejects fractions of a cent", "Refunds round down"),
]


@pytest.fixture(scope="module")
def models():
    return []


@pytest.fixture
def judge(models):
    if not models:
        models.append(Embedder(read_record(Embedding().model)))
    embed = models[0].embed_query
    return lambda older, newer: compare(
        older, newer, thresholds.closeness(float(embed(older) @ embed(newer)))
    )


@pytest.mark.parametrize(("older", "newer", "conflict"), CONFLICTS)
def test_a_changed_value_or_a_denial_is_a_conflict(judge, older, newer, conflict):
    assert conflict in judge(older, newer).conflict
    assert conflict in compare(older, newer).conflict


@pytest.mark.parametrize(("older", "newer"), REPEATS)
def test_a_rewording_is_the_same(judge, older, newer):
    assert judge(older, newer) == Comparison(same=True)


@pytest.mark.parametrize(("older", "newer"), DIFFERENT)
def test_like_words_on_another_subject_are_neither(judge, older, newer):
    assert judge(older, newer) == Comparison()
