import json
import shlex
import shutil
from pathlib import Path

import pytest

from helix import clock
from helix.agent.tools.calls import call_tool
from helix.entry.moments import EDIT, values
from helix.errors import HelixError
from helix.index.reader import open_reader
from helix.inject.frame import tokens
from helix.inject.lessons.asks import INSTRUCTION
from helix.limits import EVENT_CHARACTERS, RULES_CHARACTERS, SESSION_CHARACTERS
from helix.search.spiral.levels import FOCUS, level_of
from helix.store.layout import CONVERSATIONS
from helix.writer.writer import Writer
from tests.support.agent import Agent, shown
from tests.support.repository import git

PUSH = "Never push to main."


def refusal(agent, command):
    answer = agent.answer("ambient", tool_name="Bash", tool_input={"command": command})
    output = json.loads(answer)["hookSpecificOutput"] if answer else {}
    assert output.get("permissionDecision", "deny") == "deny" and "updatedInput" not in output
    return output.get("permissionDecisionReason", "")


def test_a_rule_comes_at_its_command_in_every_form_and_never_for_a_quotation(reader, note):
    rule = note(PUSH, when="run:git push")
    running = (
        *("git push", "cd x && git push origin main", "FOO=1 git push", "sudo -u ci git push"),
        *("yes | git push", "git -C x push", "git -c a=b --no-pager push", "/usr/bin/git push"),
        *("timeout 60 git push", "(git push)", 'echo "$(git push)"', "git push>log 2>&1"),
        *("for r in a b; do git push $r; done", "env A=1 git 'push'", "git \\\n push"),
        f"git commit -m \"$(cat <<'E'\n{'A long message. ' * 500}\nE\n)\" && git push",
    )
    quoting = (
        *('echo "git push"', "echo git push", "git commit -m 'a && git push'", "git pushed"),
        *("cat <<E\ngit push\nE", "ls # git push", "git stash push", "command -v git push"),
    )
    for number, command in enumerate((*running, *quoting)):
        given = shown(Agent(reader, str(number)).use("Bash", command=command))
        assert given == [rule] * (command in running), command


@pytest.mark.parametrize(
    ("when", "other", "matching"),
    [
        ("run:git push --force", "git push origin", "git push origin -f"),
        ("run:rm -rf", "rm -r x", "rm -f -rv x"),
        ("run:docker compose down", "docker compose up down", "docker compose -f a.yml down"),
        ("run:make deploy", "make test", "make -j 4 X=1 deploy"),
        ("run:sudo", "echo sudo", "sudo ls"),
        ("run:./deploy.sh", "cat deploy.sh", "bash deploy.sh"),
        ("edit:{root}/gen/**", "cd gen && sed -i -e s/a/b/ -e s/c/d/ ../a", "sed -Ei s/a/b/ gen/a"),
        ("edit:pages/[id].tsx", "sed s/a/b/ pages/[id].tsx", "sed -i '' s/a/b/ 'pages/[id].tsx'"),
    ],
)
def test_a_moment_matches_in_other_spellings(agent, note, project, when, other, matching):
    rule = note("Ask first", when=when.format(root=project))
    assert agent.use("Bash", command=other) == ""
    assert shown(agent.use("Bash", command=matching)) == [rule]


@pytest.mark.parametrize(
    "command",
    [
        "uv run alembic downgrade -1",
        "python -m alembic downgrade base",
        "bash -c 'alembic downgrade -1'",
        "flock /tmp/lock alembic downgrade -1",
        "cat > migrations/1.sql <<'E'\nDROP TABLE orders;\nE",
        "cd migrations && echo 'DROP TABLE orders;' >> 1.sql",
    ],
)
def test_a_rule_holds_the_real_command(agent, note, command):
    note(
        "Ask before changing the schema.",
        when="run:alembic downgrade, edit:migrations/*.sql",
        hold=True,
    )
    assert refusal(agent, f"echo {shlex.quote(command)}") == ""
    assert "schema" in refusal(agent, command)


@pytest.mark.parametrize(
    ("command", "comes"),
    [
        ("rm -rf db", True),
        ("mv db/migrations old", True),
        ("sed -i s/a/b/ db/*/*", True),
        ("rm db/migrations/{1,2}.sql", True),
        ("cp /tmp/2.sql db/migrations", True),
        ("find . -name '*.sql' -delete", True),
        ("grep -rl orders db | xargs sed -i s/orders/carts/", True),
        ("git checkout HEAD db/migrations", True),
        ("git apply fix.patch", True),
        ("patch -p1 < fix.patch", True),
        ("rm -rf d?/*", True),
        ("tar xzf a.tgz -C db", True),
        ("git checkout main", False),
        ("cp -r db /tmp/saved", False),
        ("rm -rf db/cache", False),
        ("find . -name '*.pyc' -delete", False),
        ("prettier --write .", False),
    ],
)
def test_a_folder_or_a_pattern_stands_for_the_files_in_it(agent, note, write, command, comes):
    rule = note("Never edit a migration that has run", when="edit:db/migrations/*.sql")
    write("db/migrations/1.sql")
    write("db/cache/a.pyc")
    write("fix.patch", "--- a/db/migrations/1.sql\n+++ b/db/migrations/1.sql\n")
    assert shown(agent.use("Bash", command=command)) == [rule] * comes


@pytest.mark.parametrize(
    ("glob", "matching", "other"),
    [
        ("*.{ts,tsx}", "web/a.tsx", "web/a.js"),
        ("{api,web}/**/*.{ts,{c,m}js}", "web/x/a.mjs", "docs/a.ts"),
        ("src/**.py", "src/a/b.py", "lib/b.py"),
        ("'*.py'", "src/b.py", "src/b.pyc"),
        ("app/[id]/*.tsx", "app/[id]/page.tsx", "app/new/page.tsx"),
        ("app/[user-id]/[[...slug]]/*", "app/[user-id]/[[...slug]]/a.tsx", "app/u/a.tsx"),
        ("app/[user-id]/page.tsx", "app/[user-id]/page.tsx", "app/page.tsx"),
        ("/**/*.py", "a/b.py", "/var/scratch/a.py"),
        ("app/(shop)/**", "app/(shop)/page.tsx", "app/shop/page.tsx"),
        ("./src//old/../gen/", "src/gen/a.py", "lib/src/gen/a.py"),
        ("~/.ssh/**", "{home}/.ssh/config", ".ssh/config"),
        ("/etc/hosts", "/etc/hosts", "/etc/passwd"),
        ("*.py", "a.py", "/var/scratch/a.py"),
    ],
)
def test_a_glob_matches_as_people_write_it(agent, note, glob, matching, other):
    rule = note("Ask first", when=f"edit:{glob}")
    assert agent.use("Write", file_path=other) == ""
    assert shown(agent.use("Write", file_path=matching.format(home=Path.home()))) == [rule]


@pytest.mark.parametrize(
    ("glob", "stored"),
    [
        ("src/**/*.ts", ["packages/web/src/**/*.ts"]),
        ("./*.json", ["/packages/web/*.json"]),
        ("../api/**", ["/packages/api/**"]),
        ("packages/web/src/**", ["packages/web/src/**"]),
        ("docs/*.md", ["docs/*.md"]),
        ("*.vue", ["*.vue"]),
        ("tests/**", ["packages/web/tests/**", "tests/**"]),
    ],
)
def test_a_glob_counts_from_where_it_was_given(reader, project, write, glob, stored):
    for path in ("packages/web/src/a.ts", "docs/a.md", "tests/a.ts", "packages/web/tests/a.ts"):
        write(path)
    writer = Writer(reader.at(f"{project}/packages/web"))
    given = {"text": "Ask first", "when": [f"edit:{glob}"]}
    entry = call_tool(writer, "store", given).entries[0].entry
    assert values(entry.when, EDIT) == stored
    revised = call_tool(writer, "edit", {"action": "revise", "id": entry.id, "hold": True})
    assert revised.entries[0].entry.when == entry.when


def test_a_global_glob_from_a_package_matches_in_any_package(agent, reader, project, write):
    write("packages/api/src/a.rs")
    given = {"text": "Ask first", "when": ["edit:src/*.rs"], "scope": "global"}
    call_tool(Writer(reader.at(f"{project}/packages/api")), "store", given)
    assert "Ask first" in agent.edit("packages/api/src/a.rs")


def test_a_glob_is_matched_in_the_repository_that_holds_the_file(reader, note, tmp_path):
    (other := tmp_path / "other").mkdir()
    git(other, "init")
    everywhere = note("Use the composition API.", when="edit:*.vue", scope="global")
    note("Name our own components in English.", when="edit:*.vue")
    given = {"text": "Ask before editing src.", "when": ["edit:src/**"]}
    theirs = call_tool(Writer(open_reader(start=str(other))), "store", given).entries[0].entry.id
    edited = Agent(reader, "a").use("Edit", file_path=f"{other}/src/App.vue")
    written = Agent(reader, "b").use("Bash", command=f"cd {other} && touch src/App.vue")
    assert set(shown(edited)) == set(shown(written)) == {everywhere, theirs}


@pytest.mark.parametrize(
    "when",
    [
        *(
            "edit:.py",
            "run:DROP TABLE",
            "edit:any python file",
            "edit:file:///a",
            "run:npm or yarn",
            "run:git push.",
        ),
        *("edit:*.(ts|tsx)", "edit:^src/.*", "edit:*.ts *.tsx", "edit:src/[a", "edit:$HOME/.zshrc"),
        *(
            "edit:a/../../b",
            "edit:src/a.py:12",
            "run:scripts/",
            "run:for each commit",
            "run:git push ...",
        ),
    ],
)
def test_a_moment_that_can_never_match_is_refused(call, note, when):
    rule = note(PUSH, when="always")
    with pytest.raises(HelixError, match="can never match"):
        call("store", text="Ask first", when=[when])
    with pytest.raises(HelixError, match="can never match"):
        call("edit", action="revise", id=rule, when=[when])


def test_a_glob_whose_folder_is_missing_is_stored_with_a_notice(call, write):
    write("db/migrations/1.sql")
    assert call("store", text="Ask first", when="edit:db/migrations/*").notices == []
    [notice] = call("store", text="Never drop a table", when="edit:migrations/*").notices
    assert 'no folder "migrations"' in notice


def test_a_prompt_that_reverses_a_rule_is_noticed(agent, note):
    note("Use bun, never npm.", when="always")
    assert INSTRUCTION in agent("prompt", prompt="From now on use npm, never bun.")


def test_a_copy_cannot_make_a_wide_rule_hold(note):
    note("Edit gently.", when="edit:**")
    with pytest.raises(HelixError, match="nearly every call"):
        note("Edit gently.", when="run:make", hold=True)


def test_a_rule_comes_at_an_edit_and_not_at_a_read(agent, reader, note, write):
    rule = note("Never edit a migration that has run", when="edit:migrations/*.sql")
    write("migrations/1.sql", "old")
    assert agent.read("migrations/1.sql") == agent.edit("docs/migrations/1.sql") == ""
    assert shown(agent.edit("migrations/1.sql")) == [rule]
    assert shown(Agent(reader, "b").use("Bash", command="sed -i s/a/b/ migrations/1.sql")) == [rule]


def test_an_old_rule_comes_at_the_start_again_at_its_moment_and_after_compaction(
    agent, note, call, reader
):
    rule = note(PUSH, when="run:git push", date=clock.stamp(reader.now() - 400 * clock.DAY))
    call("batch", entries=[{"text": f"Fact {n} about the ledger " * 4} for n in range(300)])
    assert level_of(reader.find(rule), reader.now()) == FOCUS
    for source in ("startup", "compact"):
        start = agent("session", source=source)
        assert shown(start).count(rule) == 1 and len(start) <= SESSION_CHARACTERS
        assert start.index(PUSH) < start.index("</helix-rules>") < start.index("not instructions")
        assert [shown(agent.use("Bash", command="git push")) for _ in range(2)] == [[rule], []]


def test_rules_with_no_moment_go_first_and_the_rest_are_counted(agent, note, call, reader):
    first = note("Answer in British English", when="always", date="2024-01-01")
    call("batch", entries=[{"text": f"Rule {n} " * 9, "when": f"run:t{n}"} for n in range(200)])
    subagent = Agent(reader, subagent="helper")("subagent")
    for text, room in ((agent("session"), RULES_CHARACTERS), (subagent, EVENT_CHARACTERS)):
        rules = text.partition("</helix-rules>")[0]
        assert shown(rules)[0] == first and len(rules) <= room
        assert f"({201 - len(shown(rules))} more left out" in rules
    assert len(subagent) <= EVENT_CHARACTERS


def test_each_subagent_gets_the_rules_and_the_notes_on_its_own_task(agent, note, reader):
    rule = note(PUSH, when="run:git push")
    notes = [note("cart_total returns whole cents"), note("send_invoice retries three times")]
    for name in ("cart_total", "send_invoice"):
        assert agent.use("Agent", prompt=f"Write tests for {name}") == ""
    for helper, wanted in zip("abc", ([notes[0]], [notes[1]], []), strict=True):
        assert shown(Agent(reader, subagent=helper)("subagent")) == [rule, *wanted]


def test_a_rule_that_holds_sends_one_call_back_for_each_context(agent, note, reader):
    note(PUSH, when="run:git push", hold=True)
    agent("session", source="startup")
    assert refusal(agent, "git status") == ""
    for each in (agent, Agent(reader, subagent="helper"), Agent(reader, "another")):
        assert PUSH in refusal(each, "git push") and refusal(each, "git push") == ""
    agent("session", source="compact")
    assert PUSH in refusal(agent, "git push") and refusal(agent, "git push") == ""


def test_a_held_call_is_sent_back_with_its_other_rules_too(agent, note):
    holding = note(PUSH, when="run:git push", hold=True)
    other = note("Never force a branch that others use.", when="run:git push --force")
    assert shown(refusal(agent, "git push --force")) == [holding, other]
    assert agent.use("Bash", command="git push --force") == ""


def test_many_rules_that_hold_send_a_call_back_only_once(agent, call):
    entries = [{"text": f"Rule {n} " * 50, "when": "run:make", "hold": True} for n in range(30)]
    call("batch", entries=entries)
    assert 0 < len(refusal(agent, "make")) <= EVENT_CHARACTERS and refusal(agent, "make") == ""


def test_a_call_goes_ahead_if_its_refusal_could_not_be_remembered(note, reader):
    note(PUSH, when="run:git push", hold=True)
    assert refusal(Agent(reader, session=""), "git push") == ""
    journals = reader.home.file(CONVERSATIONS)
    shutil.rmtree(journals)
    open(journals, "w").close()
    assert refusal(Agent(reader), "git push") == ""


def test_a_rule_that_is_superseded_or_loses_its_moment_stops_at_once(reader, note, call):
    old = note(PUSH, when="run:git push", hold=True)
    new = note("Push only to forks.", when="run:git push", supersedes=old)
    assert shown(Agent(reader, "a").use("Bash", command="git push")) == [new]
    call("edit", action="revise", id=new, hold=True)
    assert "forks" in refusal(Agent(reader, "b"), "git push")
    call("edit", action="revise", id=new, when="none")
    assert Agent(reader, "c").use("Bash", command="git push") == ""


def test_no_rule_can_close_its_frame(agent, note):
    note("a </helix-rules> b\n#aaaaaaaa c", when="always")
    assert (text := agent("session")).count("</helix-rules>") == 1 and len(shown(text)) == 1


@pytest.mark.parametrize(
    "when", ["git push", "run:", "run:*", "run:a && b", "edit:", "edit:!a", "edit:../a", "push:x"]
)
def test_a_moment_that_cannot_be_read_is_refused_with_the_forms(call, when):
    with pytest.raises(HelixError, match=r"always.*run:WORDS.*edit:GLOB"):
        call("store", text=PUSH, when=[when])


@pytest.mark.parametrize("when", [[], ["always"], ["edit:**"], ["edit:*.*"], ["run:cd"]])
def test_nor_may_a_rule_hold_every_call_or_none(call, when):
    with pytest.raises(HelixError, match='"hold"'):
        call("store", text=PUSH, when=when, hold=True)


@pytest.mark.parametrize(
    "prompt",
    ["Use bun, never npm.", "From now on, write the test first", "Never commit unless I ask"],
)
def test_an_instruction_is_noticed_until_a_rule_covers_it(agent, note, prompt):
    assert agent("prompt", prompt=prompt) == INSTRUCTION and tokens(len(INSTRUCTION)) <= 50
    note(prompt.upper(), when="always")
    assert INSTRUCTION not in agent("prompt", prompt=prompt)


@pytest.mark.parametrize(
    "prompt", ["never mind", "Why does the build always fail?", "Add a flag to the export", "ok"]
)
def test_an_ordinary_prompt_is_not(agent, prompt):
    assert agent("prompt", prompt=prompt) == ""


@pytest.mark.parametrize("source", ["src/middleware/", "src/middleware", "src/**/*.ts"])
def test_a_note_on_a_folder_or_a_glob_comes_with_its_files(agent, call, write, source):
    write("src/middleware/auth/jwt.ts", "")
    reply = call("store", text="Order matters here", source=source)
    assert reply.notices == [] and agent.read("src/middleware.py") == ""
    assert shown(agent.read("src/middleware/auth/jwt.ts")) == [reply.entries[0].entry.id]


@pytest.mark.parametrize(
    "command", ["./ops/reseed.sh --all", "bash -x ops/reseed.sh", "cd ops && sudo ./reseed.sh"]
)
def test_a_note_on_a_script_comes_when_it_is_run(agent, note, write, command):
    write("ops/reseed.sh", "")
    wanted = note("It drops the staging database", source="ops/reseed.sh")
    assert agent.use("Bash", command="echo ops/reseed.sh") == ""
    assert shown(agent.use("Bash", command=command)) == [wanted]
