import json

import pytest

from helix.entry.entry import Entry
from pipelines.enrich.sites import SITES, known_sites, package_sites
from pipelines.enrich.subjects import Reference, subjects_of


def subjects(text, packages=(), configured=(), **fields):
    return subjects_of(
        Entry("shop", text, 0, **fields), known_sites(dict(packages), dict(configured))
    )


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("sqlite3.OperationalError: database is locked", ["sqlite3"]),
        ("Postgres and PostgreSQL hold the k8s state", ["postgres", "k8s"]),
        ("at lib/site-packages/requests/adapters.py", ["requests"]),
        ("requests.get(url) has no timeout", ["requests"]),
        ("状态保存在Postgres里", ["postgres"]),
        ("In React, effects run twice", ["react"]),
        ("typing-extensions is pinned", ["typing_extensions"]),
        ("React quickly to slow requests. Rust never sleeps.", []),
    ],
)
def test_technologies_are_noticed_and_plain_words_are_not(text, names):
    packages = {
        name: f"https://{name[0]}.example.org/" for name in ("requests", "typing_extensions")
    }
    assert [subject.name for subject in subjects(text, packages)] == names


def test_a_tag_names_a_technology():
    assert subjects("effects run twice", tags=("react",)) == [Reference(SITES["react"], "react")]


def test_a_configured_site_replaces_the_built_in_one_and_an_empty_one_removes_it():
    configured = {"Python": "http://mirror/py", "postgres": "http://mirror/pg/", "redis": ""}
    assert [each.address for each in subjects("asyncio postgresql redis", (), configured)] == [
        "http://mirror/py/library/asyncio.html",
        "http://mirror/pg/",
    ]


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("(see https://example.org/Lock_(db)).", ["https://example.org/Lock_(db)"]),
        ("[docs](https://example.org/a?token=[masked])", ["https://example.org/a"]),
        ("https://me:[masked]@example.org/a", ["https://example.org/a"]),
        ("https://example.org/a/[masked]/b", []),
        ("https://example.org/services/T01/B02/x7Kq9mPz2LwR8vNc4YtB", []),
        ("https://example.org/ping/123e4567-e89b-12d3-a456-426614174000", []),
        ("x " * 1_990 + "https://me.example.org:12345678@example.org/", []),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_a_cited_address_is_cleaned_and_one_that_may_be_a_key_is_left(text, addresses):
    assert subjects(text) == [Reference(address) for address in addresses]


def test_installed_packages_give_their_documentation_links(project, user_home, monkeypatch):
    monkeypatch.delenv("CARGO_HOME", raising=False)
    python = ".venv/lib/python3.11/site-packages"
    contents = {
        ".venv/pyvenv.cfg": "",
        f"{python}/Tin_Opener-1.0.dist-info/METADATA": "Name: tin-opener\n"
        "Project-URL: Homepage, https://example.org/home\n"
        "Project-URL: Documentation, https://example.org/py\n",
        f"{python}/ours-1.0.dist-info/METADATA": "Name: ours\nHome-page: https://example.org/ours\n",
        f"{python}/ours-1.0.dist-info/direct_url.json": "{}",
        f"{python}/hollow-1.0.dist-info/RECORD": "",
        "package.json": json.dumps({"dependencies": {"@a/b": "1", "broken": "1", "absent": "1"}}),
        "node_modules/@a/b/package.json": json.dumps({"homepage": "https://example.org/js"}),
        "node_modules/broken/package.json": "{",
        "Cargo.lock": '[[package]]\nname = "spanner"\nversion = "1.2.3"\n',
        user_home / ".cargo/registry/src/any/spanner-1.2.3/Cargo.toml": "[package]\n"
        'name = "spanner"\ndocumentation = "https://example.org/rs"\n',
    }
    for name, text in contents.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    assert package_sites(str(project)) == {
        "tin_opener": "https://example.org/py",
        "@a/b": "https://example.org/js",
        "spanner": "https://example.org/rs",
    }


def test_an_address_ends_at_chinese_punctuation():
    address = "https://docs.example.org/cache"
    assert subjects(f"参见{address}，客户是王伟") == [Reference(address)]
