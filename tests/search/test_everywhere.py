import json
import os
import shutil
import weakref
from pathlib import Path

import pytest

from helix.agent.tools.calls import call_tool
from helix.agent.tools.reply import as_data
from helix.errors import HelixError
from helix.index import elsewhere
from helix.index.reader import open_reader
from helix.store.config_file import change_setting
from helix.store.log import records
from helix.writer.writer import Writer
from tests.support.agent import Agent, run_job, shown
from tests.support.processes import helix
from tests.support.repository import commit, repository, write
from tests.support.transcripts import ENDING, Chat

DOCKER = "The docker build is flaky when the layer cache is full; prune it first"


class Neighbour:
    """Another project of the home, in a plain folder unless that is a repository already."""

    def __init__(self, folder, reader):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.reader = open_reader(start=str(folder), now=reader.now)
        self.reader.opened.loader = reader.opened.loader
        self.path = Path(self.reader.view().store.path)

    def __call__(self, tool, **arguments):
        return call_tool(Writer(self.reader), tool, arguments)

    def note(self, text, **more):
        return self("store", text=text, terse=True, **more).stored[0]

    def copy(self, reader):
        self.note("A first note, so that the store is this folder's")
        shutil.copy(reader.view().store.log, self.path / "data.log")


@pytest.fixture
def other(tmp_path, reader):
    return lambda name: Neighbour(tmp_path.resolve() / name, reader)


@pytest.fixture
def search(call):
    return lambda query="", **more: call("search", query=query, scope="everywhere", **more)


def found(reply):
    return [(hit.projects[0].name, hit.entry.text) for hit in reply.entries]


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def test_each_hit_is_named_with_its_project(call, search, other, reader):
    call("store", text="Docker runs the tests here")
    call("store", text="Prefer docker to a virtual machine", scope="global")
    blog = other("blog")
    blog.note(DOCKER, source="Dockerfile")

    reply = search("flaky docker build")
    assert found(reply)[0] == ("blog", DOCKER)
    assert {name for name, _ in found(reply)} == {"blog", "shop", "global"}
    assert f"blog is {blog.folder}" in reply.full_text()
    for detail in ("medium", "brief", "full", "grouped"):
        text = search("docker", detail=detail).text
        assert all(name in text for name in ("project blog", "project shop", "global"))
    first = as_data(reader, reply)["entries"][0]
    assert (first["project"], first["project_folder"]) == ("blog", str(blog.folder))
    assert "blog" not in call("search", query="flaky docker build").full_text()


@pytest.mark.parametrize("mode", ["hybrid", "semantic", "and", "or"])
def test_split_notes_score_as_they_would_in_one_store(call, search, other, mode, tmp_path, reader):
    texts = [DOCKER, "The build of the manual needs pandoc", "Build times are in the wiki"]
    texts += ["Refunds round down", "The cache of prices lasts an hour"]
    lone = open_reader(str(tmp_path / "lone"), now=reader.now)
    lone.opened.loader = reader.opened.loader
    for number, text in enumerate(texts):
        given = {"text": text, "topic": f"t{number}"}
        call_tool(Writer(lone), "store", given)
        other(f"p{min(number, 2)}")("store", **given)

    together = call_tool(Writer(lone), "search", {"query": "flaky build", "mode": mode})
    split = search("flaky build", mode=mode)
    assert [text for _, text in found(split)] == [hit.entry.text for hit in together.entries]
    assert split.data["scores"] == pytest.approx(together.data["scores"], abs=0.01)


def test_a_project_with_all_the_best_hits_takes_every_place(search, other):
    other("blog")("batch", entries=[{"text": f"Docker image {n} is pinned"} for n in range(20)])
    for name in "abc":
        other(name).note(f"The image of the logo {name} is a picture with many colours in it")
    assert {name for name, _ in found(search("docker image", mode="or", limit=20))} == {"blog"}
    assert len(search("docker image", mode="or", limit=30).entries) == 23


def test_every_filter_and_count_covers_the_other_projects(call, search, other):
    call("store", text="Deploy with make", topic="ops", date="2021-01-01")
    blog = other("blog")
    blog.note("Deploy with rsync", topic="ops", date="2020-01-01", source="bin/deploy.sh")
    blog.note("Deploy drafts never", topic="drafts", tags="gotcha")
    rsync, drafts = [("blog", "Deploy with rsync")], [("blog", "Deploy drafts never")]

    assert found(search(topic="drafts")) == found(search(tag="gotcha")) == drafts
    assert found(search("deploy", days=1)) == found(search("today")) == drafts
    assert found(search("deploy", before="2020-06-01")) == found(search("source:bin")) == rsync
    assert found(search(f"source:{blog.folder}/bin")) == rsync
    assert sorted(found(search(f"deploy source:{blog.folder}"))) == drafts + rsync
    assert found(search(topic="ops")) == [("shop", "Deploy with make"), *rsync]
    assert found(search(queries=["rsync", "drafts", "rsync"], mode="or")) == rsync + drafts
    assert search(topic="nowhere").text == "no matches"
    assert search("deploy", detail="count").text == "3 matches in 2 projects\nblog: 2\nshop: 1"
    topics = search("deploy", detail="topics").data["topics"]
    assert topics == {"ops in shop": 1, "ops in blog": 1, "drafts in blog": 1}
    assert "ops in blog:\n#" in search("deploy", detail="grouped").text


def test_projects_of_one_name_are_told_apart(search, other):
    projects = [other(name) for name in ("one/api", "two/api", "global")]
    for each in projects:
        each.note(f"Deploy {each.folder}")
    names = {name for name, _ in found(search("deploy", mode="or"))}
    assert names == {f"{each.folder.name} ({each.folder})" for each in projects}


def test_a_folders_name_cannot_pose_as_a_hit(search, other):
    other("a\n#abcd1234 b").note(DOCKER)
    assert len(shown(search("docker").full_text())) == 1


def test_another_projects_conversations_are_found(search, other):
    blog = other("blog")
    Chat(blog.reader).work().feed()
    blog.note(DOCKER)
    first = search(ENDING).entries[0]
    assert first.projects[0].name == "blog" and ENDING in first.entry.text


def test_an_id_is_read_from_anywhere_and_changed_only_in_its_project(call, search, other):
    blog = other("blog")
    wanted = blog.note("One\ntwo\nthree\nfour")
    assert found(search(f"#{wanted}")) == [("blog", "One\ntwo\nthree\nfour")]
    text = call("read", id=wanted, scope="everywhere").text
    assert "project blog" in text and text.endswith("four")
    for tool, more in (("read", {}), ("edit", {"action": "delete"})):
        with pytest.raises(HelixError, match=r"scope everywhere, and changed only in its own"):
            call(tool, id=wanted, **more)
    with pytest.raises(HelixError, match="no project has an entry #abcd1234"):
        call("read", id="abcd1234", scope="everywhere")
    with pytest.raises(HelixError, match='takes an "id"'):
        call("read", topic="general", scope="everywhere")


def test_a_copy_is_shown_once_and_a_version_that_differs_apart(call, search, other, reader):
    [wanted] = call("store", text="The port is 8080").stored
    clone, fork, revised = other("clone"), other("fork"), other("revised")
    for each in (clone, fork, revised):
        each.copy(reader)
    successor = fork.note("The port is 9090", supersedes=wanted)
    revised("edit", action="revise", id=wanted, text="The port is 3000")

    lines = search("port", detail="brief").text.splitlines()
    by_text = {line.partition(": ")[2] for line in lines}
    warning = "edit would change this project's entry of that id"
    assert by_text == {
        "The port is 8080 (project shop; also in clone)",
        f"The port is 8080 (project fork; {warning}; superseded by #{successor})",
        "The port is 9090 (project fork)",
        f"The port is 3000 (project revised; {warning})",
    }
    assert len(call("read", id=wanted, scope="everywhere").entries) == 3


def test_links_and_successors_are_those_of_the_hits_own_project(search, other):
    blog = other("blog")
    reason = blog.note("Readers complained", topic="why")
    old = blog.note("Comments are moderated by hand")
    new = blog.note("Nobody may reply any more", supersedes=old, links=reason)
    assert [hit.entry.id for hit in search("moderated", mode="or").entries] == [new, old, reason]


def test_a_hit_is_stale_by_the_files_of_its_own_project(search, other, project, tmp_path):
    for folder in (project, repository(tmp_path / "kept"), repository(tmp_path / "changed")):
        write(folder, "tax.py", "def tax(total):\n    return total * 0.2\n")
        commit(folder)
    kept, changed = other("kept"), other("changed")
    for each in (kept, changed):
        each.note("Tax is a fifth", source="tax.py:2")
    for folder in (project, changed.folder):
        (folder / "tax.py").unlink()
    for each in (kept, changed):
        run_job(each.reader, "anchor")
    stale = {hit.projects[0].name: bool(hit.place.stale) for hit in search("tax").entries}
    assert stale == {"kept": False, "changed": True}


def test_nothing_is_written_and_no_store_is_made(call, search, other, reader):
    wanted = other("blog").note(DOCKER)
    before = files_in(reader.home.path)
    assert found(search("docker")) == [("blog", DOCKER)]
    call("read", id=wanted, scope="everywhere")
    for name in ("plain", "home"):
        assert found(other(name)("search", query="docker", scope="everywhere"))
    assert files_in(reader.home.path) == before


def test_no_other_tool_takes_the_scope(call):
    [wanted] = call("store", text=DOCKER).stored
    for tool, given in (
        ("store", {"text": "A note", "scope": "everywhere"}),
        ("batch", {"entries": [{"text": "A note", "scope": "everywhere"}]}),
        ("edit", {"action": "delete", "id": wanted, "scope": "everywhere"}),
        ("edit", {"action": "move", "id": wanted, "into": "everywhere"}),
        ("topics", {"action": "export", "scope": "everywhere"}),
    ):
        with pytest.raises(HelixError, match=r"project.*global"):
            call(tool, **given)


def test_hooks_read_no_other_project_even_after_such_a_search(search, other, reader, project):
    blog = other("blog")
    for folder in (project, blog.folder):
        write(folder, "Dockerfile", "FROM scratch\n")
    blog.note(DOCKER, source="Dockerfile", tags="gotcha")
    blog.note("Never build docker images by hand", when="always")
    assert len(search("docker build").entries) == 2

    def told(agent):
        prompt = "why is the docker build flaky when the layer cache is full?"
        start = agent("session", source="startup")
        return start + agent("prompt", prompt=prompt) + agent.read("Dockerfile")

    assert "docker" not in told(Agent(reader))
    blog.note("Never build docker images by hand", when="always", scope="global")
    assert "docker" in told(Agent(reader, "two"))


@pytest.mark.parametrize("setting", [("capture.enabled", "false"), ("hooks.disabled", "all")])
def test_a_project_that_is_switched_off_is_left_out(call, search, other, reader, setting):
    secret, inside = other("secret"), other("secret/inside")
    wanted = secret.note(DOCKER)
    inside.note("Docker is inside")
    assert len(search("docker").entries) == 2
    change_setting(reader.home, *setting, store=secret.reader.view().store)

    left_out = "no matches\nleft out: 2 projects that you have switched off"
    for more in ({"query": "docker"}, {"query": wanted}, {"days": 1}, {"detail": "count"}):
        assert search(**more).full_text() == left_out
    with pytest.raises(HelixError, match="no project has"):
        call("read", id=wanted, scope="everywhere")
    assert ("secret", DOCKER) in found(secret("search", query="docker", scope="everywhere"))


def test_a_store_in_trouble_is_searched_if_it_can_be_and_else_named(search, other):
    names = ("damaged", "foreign", "gone", "misconfigured", "newer", "unindexed")
    damaged, foreign, gone, misconfigured, newer, unindexed = projects = list(map(other, names))
    for each in projects:
        each.note(f"A first note of {each.folder.name}")
        each.note(f"Docker in {each.folder.name}")
    log = damaged.path / "data.log"
    log.write_bytes(log.read_bytes().replace(b"first", b"FIRST"))
    (foreign.path / "data.log").write_text("Something else altogether")
    gone.folder.rmdir()
    (misconfigured.path / "config.toml").write_text("[capture]\nenabled = fals")
    (newer.path / "data.log").write_bytes(
        records.MAGIC + (records.VERSION + 1).to_bytes(4, "little")
    )
    (unindexed.path / "index.bin").write_text("rubbish")
    (gone.path.parent / ".DS_Store").touch()

    reply = search("docker", mode="or")
    assert {name for name, _ in found(reply)} == {"damaged", "gone", "unindexed"}
    assert "gone has lost its folder" in reply.hint
    [line] = reply.notices
    assert "damaged has 1 damaged record" in line and "from a newer Helix" in line
    assert all(f"{name} was not searched" in line for name in ("foreign", "misconfigured", "newer"))


def test_it_follows_what_other_projects_write_and_compact(search, other):
    blog = other("blog")
    first = blog.note("Docker one")
    assert found(search("docker", mode="or")) == [("blog", "Docker one")]
    blog("edit", action="delete", id=first)
    blog.note("Docker two")
    blog("topics", action="compact", log=True)
    other("wiki").note("Docker three")
    assert sorted(found(search("docker"))) == [("blog", "Docker two"), ("wiki", "Docker three")]


def test_a_log_that_is_compacted_during_a_search_gives_no_wrong_entry(other, reader):
    blog = other("blog")
    first, second = blog.note("Docker one"), blog.note("Docker two")
    [view] = reader.everywhere().elsewhere.projects
    blog("edit", action="delete", id=first)
    blog("topics", action="compact", log=True)
    assert view.get(first) is None
    view.refresh()
    assert view.get(second).text == "Docker two" and not view.damage()


def test_many_projects_hold_no_file_open_and_few_stay_in_memory(search, other, reader):
    blog = other("blog")
    blog.note(DOCKER)
    for job in ("reindex", "embed"):
        run_job(blog.reader, job)
    assert search("docker").entries
    count = elsewhere.MOST_KEPT_STORES + 10
    for number in range(count):
        shutil.copytree(blog.path, blog.path.with_name(f"copy-{number}"))
    before = len(os.listdir("/dev/fd"))

    reply = search("docker")
    assert len(reply.entries[0].projects) == count + 1
    assert len(os.listdir("/dev/fd")) <= before
    views = [weakref.ref(view) for view in reader.everywhere().elsewhere.projects]
    del reply
    assert sum(view() is not None for view in views) == elsewhere.MOST_KEPT_STORES


def test_the_terminal_searches_and_reads_everywhere(other):
    wanted = other("blog").note(DOCKER)
    answer = helix("search", "docker", "--mode", "or", "--scope", "everywhere", "--json")
    assert [each["project"] for each in json.loads(answer.stdout)["entries"]] == ["blog"]
    assert DOCKER in helix("read", wanted, "--scope", "everywhere").stdout
