import json
import os
from pathlib import Path

import pytest

from helix.entry.entry import Entry
from helix.proposals.moments import likely_moments
from helix.proposals.offers import dismiss, open_proposals
from helix.writer.writer import Writer
from tests.support.agent import Agent
from tests.support.processes import helix
from tests.support.repository import write

BUN = "Use bun, never npm."


def listed():
    return json.loads(helix("rules", "--json").stdout)


def test_a_proposal_does_nothing_until_it_is_accepted(reader, project):
    write(project, "CLAUDE.md", BUN)
    [proposal] = listed()["proposals"]
    assert proposal["text"] in helix("init").stdout
    assert Agent(reader).use("Bash", command="npm i") == ""

    helix("rules", "accept", proposal["id"])
    assert proposal["text"] in Agent(reader).use("Bash", command="npm i")
    assert [rule["came"] for rule in listed()["rules"]] == [1] and listed()["proposals"] == []


def test_a_rule_hides_no_proposal_that_is_worded_alike_for_another_command(project):
    lines = (
        f"- Always run `make {name}` after you change a module.\n" for name in ("lint", "docs")
    )
    write(project, "CLAUDE.md", "".join(lines))
    first, second = listed()["proposals"]
    helix("rules", "accept", first["id"])
    assert listed()["proposals"] == [second]


def test_the_edit_command_dismisses_by_an_id_that_no_entry_has(project):
    write(project, "CLAUDE.md", BUN)
    helix("edit", "dismiss", listed()["proposals"][0]["id"])
    assert listed()["proposals"] == []


def test_a_dismissed_proposal_stays_so_in_other_words_and_after_compaction(project, call):
    write(project, "CLAUDE.md", BUN)
    helix("rules", "dismiss", listed()["proposals"][0]["id"])
    call("topics", action="compact", log=True)
    write(project, "CLAUDE.md", "Always use bun, never npm")
    assert listed()["proposals"] == []


def test_an_instruction_keeps_a_heading_that_forbids_it_and_a_private_one_is_left_out(project):
    private = "<private>\n\nNever push the deal.\n\n</private>"
    write(project, "AGENTS.md", f"{private}\n## Never\n- Run `docker system prune`\n")
    assert [p["text"] for p in listed()["proposals"]] == ["Never: Run `docker system prune`"]


def test_instruction_files_offer_what_has_a_moment(project):
    write(
        project,
        "CLAUDE.md",
        "# Rules\n- **Never** push to main.\n- Always be kind.\n```\nnever push\n```",
    )
    write(
        project,
        ".cursor/rules/ui.mdc",
        "---\nglobs: *.tsx,web/**\n---\nAlways use function components.",
    )
    assert [(p["text"], p["when"], p["file"]) for p in listed()["proposals"]] == [
        ("Never push to main.", ["run:git push"], "CLAUDE.md"),
        ("Always use function components.", ["edit:*.tsx", "edit:web/**"], ".cursor/rules/ui.mdc"),
    ]
    helix("rules", "add", "Do not push to main")
    assert len(listed()["proposals"]) == 1


def offered(reader):
    problems = []
    proposals = open_proposals(reader, problems)
    assert problems == []
    return [(each.text, *each.when) for each in proposals]


@pytest.mark.parametrize(
    "path",
    [
        *("CLAUDE.local.md", ".claude/rules/git.md", ".claude/rules/team/git.md", "GEMINI.md"),
        *("AGENTS.override.md", "../CLAUDE.md", "docs/imported.md", "TEAM.md", "CONTEXT.md"),
        *(
            "~/.claude/CLAUDE.md",
            "~/.claude/rules/a.md",
            "~/.codex/AGENTS.md",
            "~/.gemini/GEMINI.md",
        ),
    ],
)
def test_every_file_that_an_agent_loads_is_read(reader, project, path):
    write(project, ".gitignore", "CLAUDE.local.md")
    write(project, "CLAUDE.md", "See @docs/imported.md and @CLAUDE.md")
    write(project, ".gemini/settings.json", '{"context": {"fileName": ["CONTEXT.md"]}}')
    write(Path.home(), ".codex/config.toml", 'project_doc_fallback_filenames = ["TEAM.md"]')
    write(project, "README.md", "Never push to main.")
    write(project, os.path.expanduser(path), BUN)
    assert offered(reader) == [(BUN, "run:npm")]


def test_an_instruction_keeps_the_scope_of_its_file(reader, project):
    write(project, ".gitignore", "CLAUDE.local.md")
    write(
        project,
        ".claude/rules/a.md",
        '---\npaths:\n - "api/**/*.{ts,tsx}"\n---\nAlways validate input.',
    )
    write(
        project, ".cursor/rules/b.mdc", "---\nglobs: *.{css,scss},!old/**\n---\nPrefer variables."
    )
    write(project, "web/AGENTS.md", f"- {BUN}\n- Never edit gen/api.ts\n- Always use hooks.")
    write(project, "app/CLAUDE.local.md", "Always use hooks.")
    write(project, "app/.claude/rules/c.md", "---\npaths: *.vue\n---\nKeep styles scoped.")
    write(project, "node_modules/x/AGENTS.md", "Never push to main.")
    assert offered(reader) == [
        ("Always validate input.", "edit:api/**/*.ts", "edit:api/**/*.tsx"),
        ("Prefer variables.", "edit:*.css", "edit:*.scss"),
        ("Always use hooks.", "edit:app/**", "edit:web/**"),
        ("Keep styles scoped.", "edit:app/**/*.vue"),
        (f"{BUN} (web/**)", "run:npm"),
        ("Never edit gen/api.ts", "edit:web/gen/api.ts"),
    ]


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("mainに直接pushしないこと。", "run:git push"),
        ("コミットの前に必ずテストを実行してください。", "run:git commit"),
        ("`terraform destroy` は禁止", "run:terraform destroy"),
        ("Toujours lancer les tests avant un commit", "run:git commit"),
        ("npmは使わないこと。", "run:npm"),
        ("不要手动修改src/generated/下的文件。", "edit:src/generated/"),
        ("절대 `alembic downgrade`를 실행하지 마세요.", "run:alembic downgrade"),
        ("Никогда не запускай `terraform destroy`.", "run:terraform destroy"),
        ("No hagas push a main.", "run:git push"),
        ("Dateien in `migrations/*.sql` werden nie bearbeitet.", "edit:migrations/*.sql"),
    ],
)
def test_an_instruction_is_offered_in_any_language(reader, project, text, when):
    write(project, "CLAUDE.md", f"# CLAUDE.md\n- {text}\n- 日本語で答えること。")
    assert offered(reader) == [(text, when)]


def test_a_heading_in_another_language_stays_and_english_prose_is_no_order(reader, project):
    write(
        project, "CLAUDE.md", "## 禁止事項\n- mainへの直接push\n## 構成\n- `src/api/` - API の実装"
    )
    write(project, "GEMINI.md", "# Stack\n- Package manager: pnpm\n- Entry point: src/main.py")
    write(project, "AGENTS.md", "The site is built with `npm run build`.\n- Linting: `make lint`")
    assert offered(reader) == [("禁止事項: mainへの直接push", "run:git push")]


def test_a_dismissed_proposal_stays_so_under_another_heading(reader, project):
    write(project, "CLAUDE.md", "# 規約\nnpmは使わないこと。")
    dismiss(Writer(reader), open_proposals(reader, [])[0].id)
    write(project, "CLAUDE.md", "# 開発の規約\nnpmは使わないこと。")
    assert offered(reader.refresh()) == []


def test_an_older_rule_that_can_never_match_is_marked(reader):
    rule = Entry("rules", "Ask first", reader.now()).with_moments(("run:scripts/",), hold=False)
    with Writer(reader).changing(reader.view()) as change:
        change.add(change.validated(rule))
    assert "run:scripts/ can never match" in helix("rules").stdout


def test_what_the_user_tells_every_project_becomes_a_global_rule(reader):
    write(Path.home(), ".claude/CLAUDE.md", BUN)
    helix("rules", "accept", open_proposals(reader, [])[0].id)
    assert [entry.text for entry in reader.refresh().view("global").entries()] == [BUN]


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("Use uv instead of pip", ("run:pip",)),
        ("Not on master.", ("run:git commit", "run:git push")),
        ("Never edit src/generated/ by hand", ("edit:src/generated/",)),
        ("Never use `git commit --no-verify`.", ("run:git commit --no-verify",)),
        ("Don't force-push.", ("run:git push --force",)),
        ("Never edit `src/gen/` by hand; run `make proto`", ("edit:src/gen/",)),
        ("Never run `alembic downgrade` here", ("run:alembic downgrade",)),
        ("Never add `use client`", ()),
        ("Never edit `*.{pb,gen}.go`", ("edit:*.pb.go", "edit:*.gen.go")),
        ("Keep it short and/or plain", ()),
    ],
)
def test_a_likely_moment(text, when):
    assert likely_moments(text) == when


@pytest.mark.parametrize("form", ["json", "markdown"])
def test_a_rule_survives_an_export(tmp_path, form):
    helix("rules", "add", "Careful", "--when", "edit:*.[ch]", "--when", "run:make -B", "--hold")
    saved = tmp_path / "export"
    if form == "json":
        saved.write_text(helix("export").stdout)
    else:
        helix("export", "--markdown", str(saved))
    helix("import", str(saved), "--dir", other := str(tmp_path / "other"))
    [rule] = json.loads(helix("rules", "--json", "--dir", other).stdout)["rules"]
    assert (rule["when"], rule["hold"]) == (["edit:*.[ch]", "run:make -B"], True)
    helix("edit", "revise", "--id", rule["id"], "--no-hold")
    assert [rule["hold"] for rule in listed()["rules"]] == [False]
