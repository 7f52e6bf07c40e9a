import json
import os
import shutil

import pytest

from helix.errors import HelixError
from helix.transfer.feed.files import feed_paths, feed_project
from helix.writer.writer import Writer
from tests.support.processes import helix, run

GUIDE = "# Tax\nVAT is 19.\n# Mail\nIt retries.\n# Cart\nIt expires.\n"


def entries(reader):
    return {entry.source: entry for entry in reader.refresh().view().entries()}


def test_pieces_keep_their_place_and_say_that_they_were_fed(reader, call, write):
    write("docs/guide.md", GUIDE)
    feed_paths(Writer(reader), ["docs"])
    mail = entries(reader)["docs/guide.md:3"]
    assert (mail.topic, mail.text, mail.origin) == (
        "docs",
        "Mail:\nIt retries.",
        "feed:docs/guide.md",
    )
    assert mail.anchor
    assert "fed from a file" in call("read", id=mail.id).text


def test_feeding_again_updates_removes_and_duplicates_nothing(reader, call, write, project):
    write("guide.md", GUIDE)
    write("old.md")
    feed_paths(Writer(reader), ["."])
    call("store", text="The user's own.", source="old.md:9")
    before, size = entries(reader), reader.view().log.size
    assert feed_paths(Writer(reader), [".", "guide.md"]).unchanged == 4
    assert reader.view().log.size == size

    write("guide.md", "# New\nFirst.\n# Tax\nVAT is 20.\n# Cart\nIt expires.\n")
    (project / "old.md").unlink()
    report = feed_paths(Writer(reader), ["."])
    after = entries(reader)
    assert (report.added, report.removed) == (1, 2)
    assert set(after) == {"guide.md:1", "guide.md:3", "guide.md:5", "old.md:9"}
    tax = after["guide.md:3"]
    assert (tax.id, tax.text) == (before["guide.md:1"].id, "Tax:\nVAT is 20.")


def test_what_the_user_changed_is_left_alone(reader, call, write):
    write("guide.md", GUIDE)
    feed_paths(Writer(reader), ["guide.md"])
    call("edit", action="revise", topic="guide", index=0, text="Mine.")
    call("edit", action="revise", topic="guide", index=1, text="Mine too.")
    call("edit", action="rename", topic="guide", new_name="manual")
    write("guide.md", "# Tax\nVAT is 20.\n# Cart\nIt stays.\n")
    feed_paths(Writer(reader), ["guide.md"])
    kept = [(entry.topic, entry.text) for entry in reader.view().entries()]
    assert kept == [("manual", "Mine."), ("manual", "Mine too."), ("manual", "Cart:\nIt stays.")]


@pytest.mark.parametrize("in_git", [True, False])
def test_a_folder_gives_no_ignored_hidden_secret_or_linked_file(reader, write, project, in_git):
    if not in_git:
        shutil.rmtree(project / ".git")
    write(".gitignore", "build/\n*.draft.md\n!\n")
    write("docs/.gitignore", "!kept.draft.md\n")
    unwanted = (
        ".env .ssh/a.txt secrets.txt prod.env key.pem build/a.md a.draft.md node_modules/a.js"
    )
    for name in (*unwanted.split(), "docs/kept.draft.md", "src/a.py"):
        write(name)
    (project / "link.md").symlink_to(project / ".env")
    os.mkfifo(project / "pipe.md")
    assert not feed_paths(Writer(reader), ["."]).problems
    assert set(entries(reader)) == {"docs/kept.draft.md:1", "src/a.py:1"}


def test_a_subfolder_obeys_the_rules_above_it_unless_it_is_itself_ignored(reader, write):
    write(".gitignore", "build/\n*.draft.md\n")
    for name in ("docs/a.md", "docs/b.draft.md", "build/api/c.md", "ideas/old/d.draft.md"):
        write(name)
    feed_paths(Writer(reader), ["docs", "build/api", "ideas/old"])
    assert set(entries(reader)) == {"docs/a.md:1", "build/api/c.md:1"}


def test_the_rules_of_a_nested_repository_and_private_rules_are_obeyed(reader, write, project):
    run("git", "init", "-q", "lib")
    write("lib/.gitignore", "local.py\n")
    write(".git/info/exclude", "mine.md\n")
    for name in ("lib/local.py", "lib/a.py", "mine.md"):
        write(name)
    assert feed_paths(Writer(reader), ["."]).left_out["ignored by git"] == 2
    assert set(entries(reader)) == {"lib/a.py:1"}


def test_a_binary_file_is_reported_and_a_missing_one_refused(reader, write, project):
    write("good.md")
    (project / "bad.md").write_bytes(bytes(range(256)) * 4)
    with pytest.raises(HelixError, match="no such file"):
        feed_paths(Writer(reader), ["good.md", "typo.md"])
    assert not entries(reader)
    done = helix("feed", ".", check=False)
    assert (done.returncode, done.stdout) == (1, "fed 1 file: 1 entry added\n")
    assert "bad.md is a binary file" in done.stderr


def test_a_name_that_is_no_source_is_reported(reader, write):
    write("two\nlines.md")
    write("good: 12.md")
    assert "rename it" in feed_paths(Writer(reader), ["."]).problems[0]
    assert feed_paths(Writer(reader), ["."]).summary() == "fed 1 file: 0 entries added, 1 unchanged"


def test_the_project_is_described_by_its_documents_and_not_its_bookkeeping(reader, write):
    wanted = [
        ".github/CONTRIBUTING.md",
        "README",
        "docs/adr/1-queue.md",
        "docs/notes.txt",
        "src/README.md",
    ]
    noise = (
        "CHANGELOG.md LICENSE.txt CLAUDE.md CMakeLists.txt src/a.py tests/data/a.md vendor/x/a.md"
    )
    for name in (*wanted, *noise.split()):
        write(name)
    feed_project(Writer(reader))
    tags = {entry.file: entry.tags for entry in entries(reader).values() if entry.file}
    assert sorted(tags) == wanted
    assert (tags["README"], tags["docs/adr/1-queue.md"]) == (("architecture",), ("decision",))


def test_a_sites_posts_and_demo_text_do_not_describe_the_project(reader, write):
    wanted = """apps/blog/ARCHITECTURE.md apps/blog/docs/adr/1-feed.md docs/content/setup.md
    docs/examples/retry.md examples/README.md src/content/docs/start.mdx"""
    noise = """content/posts/design.md src/content/blog/hello.mdx _posts/2020-01-01-hi.md
    content/about.md docs/blog/launch.md exampleSite/intro.md examples/shop/docs/a.md
    src/pages/about.md src/__fixtures__/a.md demo/a.md"""
    for name in (*wanted.split(), *noise.split()):
        write(name)
    feed_project(Writer(reader))
    assert sorted({entry.file for entry in entries(reader).values()} - {""}) == wanted.split()


def test_init_feeds_documents_and_history_and_shows_a_briefing(write, commit, project):
    write("README.md", "# Shop\nA storefront with one worker and one database.\n")
    commit("Retry the charge, because the bank drops idle connections", "src/pay.py")
    shown = helix("init", cwd=project / "src").stdout
    assert "A storefront" in shown
    assert "the bank drops" in shown
    again = json.loads(helix("init", "--json").stdout)
    assert again["files"]["added"] == again["commits"]["added"] == 0


def test_init_works_outside_git_and_refuses_the_home_folder(write, project, user_home):
    shutil.rmtree(project / ".git")
    write("README.md", "A storefront with one worker.\n")
    assert "A storefront" in helix("init").stdout
    assert "is not a project" in helix("init", cwd=user_home, check=False).stderr


def test_cursors_rules_are_fed_with_the_files_that_they_apply_to(reader, write):
    matter = "---\ndescription: Style\nglobs: **/*.ts,*.tsx\nalwaysApply: false\n---\n"
    write(".cursor/rules/style.mdc", f"{matter}Use named exports.\n")
    shown = helix("feed", ".cursor/rules").stdout
    assert shown == "fed 1 file: 1 entry added\n  fields not kept: alwaysApply ×1\n"
    [rule] = entries(reader).values()
    assert rule.text == "Use named exports.\nDescription: Style\nApplies to: **/*.ts,*.tsx"


def test_whatever_a_folder_does_not_give_is_counted_with_its_reason(write, project):
    write(".gitignore", "build/\n*.log\n")
    names = "a.md .hid/a.md build/a.md a.log secrets.txt a.min.js node_modules/a.js a.png b.png"
    for name in names.split():
        write(name)
    write("empty.md", " \n")
    write("title.md", "# Soon\n")
    (project / "link.md").symlink_to("a.md")
    os.mkfifo(project / "pipe.md")
    once = (
        "hidden,hidden folder,folder ignored by git,ignored by git,named like a secret,generated,"
        "folder of installed code,empty,only headings or markup,link,pipe or device"
    )
    left_out = json.loads(helix("feed", ".", ".", "--json").stdout)["files"]["left_out"]
    assert left_out == dict.fromkeys(once.split(","), 1) | {"unknown kind": 2}
    assert "\n  left out: unknown kind ×2, " in helix("feed", ".").stdout


def test_a_folder_that_cannot_be_read_is_counted(reader, write, monkeypatch):
    def scandir(path, real=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError
        return real(path)

    write("a.md")
    write("locked/b.md")
    monkeypatch.setattr(os, "scandir", scandir)
    assert feed_paths(Writer(reader), ["."]).left_out == {"unreadable folder": 1}


def test_a_folder_that_gives_nothing_is_a_failure_even_beside_one_that_does(write):
    write("docs/a.md")
    write("pictures/a.png")
    done = helix("feed", "docs", "pictures", check=False)
    assert done.returncode == 1
    assert "pictures: nothing in it could be fed (unknown kind ×1)" in done.stderr


def test_an_empty_file_is_a_failure_only_if_nothing_else_is_fed(reader, write):
    write("a.py", "")
    write("b.py")
    assert feed_paths(Writer(reader), ["a.py"]).problems
    assert not feed_paths(Writer(reader), ["a.py", "b.py"]).problems


@pytest.mark.parametrize("then", ["nothing", "a compaction", "a new heading"])
def test_a_deleted_piece_comes_back_only_when_its_file_is_named(reader, call, write, then):
    write("docs/guide.md", GUIDE)
    feed_project(Writer(reader))
    call("edit", action="delete", match_str="It retries")
    if then == "a compaction":
        call("topics", action="compact", log=True)
    elif then == "a new heading":
        write("docs/guide.md", GUIDE.replace("Mail", "Post"))
    feed_project(Writer(reader.refresh()))
    feed_paths(Writer(reader.refresh()), ["docs"])
    assert len(entries(reader)) == 2
    feed_paths(Writer(reader.refresh()), ["docs/guide.md"])
    assert len(entries(reader)) == 3
