import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helix.inject.rules.commands import patterns_of, runs_any
from helix.inject.shell.trace import MOST_STEPS, trace


def matches(moment, command):
    calls = trace(command).calls
    return any(each.matches(call) for each in patterns_of([f"run:{moment}"]) for call in calls)


def written(command):
    return [path.removeprefix("/shop/") for path in trace(command, "/shop", "/shop").written]


LAUNCHES = """
uv run {}
uv run --with psycopg --env-file .env -- {}
uv --directory api run -m {}
uvx --from alembic==1.13 {}
python -m {}
python -m{}
tmux new -d -s work '{}'
.venv/bin/python3.12 -X dev -um {}
poetry -C api run {}
pipenv run {}
conda run -n shop --no-capture-output {}
npx --yes -p tool {}
pnpm --filter api exec {}
yarn workspace api {}
bun run {}
bundle exec {}
mise exec python@3.12 -- {}
direnv exec . {}
doppler run --project shop -- {}
dotenv -e .env -- {}
nix develop .#ci -c {}
nix-shell -p python3 --run '{}'
flock -w 5 /tmp/lock {}
flock /tmp/lock -c '{}'
timeout -s KILL 1m nice -n 5 stdbuf -oL {}
sudo -Eu deploy env -i A=1 {}
time caffeinate -i {}
xargs -n 1 -I % {}
find . -name '*.ini' -exec {} \\;
watch -n 2 {}
eval "{}"
bash -euo pipefail -c 'cd api && {}'
/bin/zsh -lc "uv run sh -c '{}'"
bash <<< '{}'
echo '{}' | sh
docker compose -f dev.yml exec -T -e A=1 api {}
docker run --rm -v .:/app shop:latest {}
kubectl -n shop exec api -- {}
ssh -p 22 deploy@host 'cd app; {}'
RUN='uv run'; $RUN {}
if true; then ! {}; fi
"""


@pytest.mark.parametrize("form", [*LAUNCHES.strip().splitlines(), "bash <<'E'\n{}\nE"])
def test_a_command_is_found_behind_what_starts_it_and_never_in_a_quotation(form):
    command = form.format("alembic downgrade -1")
    assert matches("alembic downgrade", command)
    assert not matches("alembic downgrade", form.format("alembic upgrade head"))
    assert not matches("alembic downgrade", form.format("echo alembic downgrade"))
    assert not matches("alembic downgrade", f"git commit -m {shlex.quote(command)}")


@pytest.mark.parametrize(
    ("moment", "matching", "other"),
    [
        ("pip install", "python3 -m pip install x", "uv pip install x"),
        ("pip", "pip3.12 list", "pipx list"),
        ("prisma migrate", "npx prisma@latest migrate dev", "npm install prisma migrate"),
        ("manage.py flush", "uv run python ./manage.py flush", "python lint.py manage.py flush"),
        ("python manage.py flush", "python3 ./manage.py flush", "python -c 'manage.py flush'"),
        ("alembic downgrade", "alembic --config a.ini downgrade", "alembic help downgrade"),
        ("git push", "git 2>log push", "git --no-pager log push"),
        ("git push", 'for x in pull push; do git "$x"; done', "bash -n -c 'git push'"),
        ("git push", "cat <<E\n$(git push)\nE", "cat <<'E'\n$(git push)\nE"),
        ("git push", "cat >f <<E && git push\nx\nE", "python <<E\ngit push\nE"),
        ("pnpm test", "pnpm run test", "pnpm add test"),
        ("yarn run deploy", "yarn deploy", "yarn run test deploy"),
        ("rm", "git ls-files | xargs rm", "pnpm rm left-pad"),
        ("mvn deploy", "mvn clean deploy", "mvn clean install"),
        ("cargo publish", "cargo +nightly publish", "cargo help publish"),
        ("deploy --env prod", "./deploy --env=prod", "./deploy --env=test"),
        ("bun test", "bun test a.ts", "bun run test"),
        ("npm publish", "npm --loglevel error publish", "npm run publish"),
        ("npm test", "npm run test", "npm run test:e2e"),
        ("npx prisma migrate", "npx prisma@latest migrate dev", "npx prisma generate"),
        ("python -m pytest", "python3 -m pytest", "python -m pip install pytest"),
        ("sudo rm", "sudo env A=1 -- rm x", "rm x"),
        ("helm uninstall", "helm --kube-context prod uninstall x", "helm help uninstall"),
        ("psql", "docker run --shm-size 1g postgres psql", "docker pull psql"),
        ("make deploy", "PATH+=:x make test deploy", "make -C deploy build"),
        ("find -delete", "find . -delete", "find . -type d -mindepth 1 -ls"),
        ("sed -i", "sed -i.bak s/a/b/ x", "sed -e s/i/j/ x"),
        ("terraform apply -auto-approve", "terraform apply --auto-approve", "terraform apply"),
        ("docker compose down", "docker-compose down", "docker-compose up"),
        ("docker-compose", "docker-compose up", "docker compose up"),
        ("git commit --no-verify", "git commit -nm x", "git commit -m '--no-verify'"),
        ("export", "export A=1", "echo export"),
    ],
)
def test_a_moment_matches_what_runs_and_no_argument(moment, matching, other):
    assert matches(moment, matching) and not matches(moment, other)


def test_a_text_that_names_another_spelling_is_not_about_that_one():
    assert not runs_any(trace("python3 a.py").calls, ["run:python"], "Use python3, never python.")
    assert runs_any(trace("pip3 list").calls, ["run:pip"], "Never use pip or pip3.")
    assert runs_any(trace("uv run tox -r").calls, ["run:tox -r"], "Use `uv run tox`.")
    trap = "`pytest` failed. `uv run pytest` worked."
    assert not runs_any(trace("uv run pytest").calls, ["run:pytest"], trap)
    assert runs_any(trace("timeout 9 bash -c pytest").calls, ["run:pytest"], trap)


WRITES = """
echo x > {0}
echo x >>{0} 2>&1
make &> {0}
make 2> '{0}'
: >| {0}
> {0}
(cd /tmp; make) > {0}
cd db; cd ..; cd /tmp; cd -; touch {0}
cd db && echo x > ../{0}
make | sudo tee -a {0} > /dev/null
make > >(tee {0})
F={0}; echo x > "$F"
for f in {0}; do truncate -s 0 $f; done
echo x > "$(git rev-parse --show-toplevel)/{0}"
echo x > "${{PWD}}/{0}"
cp -f /tmp/new {0}
cp /tmp/1.sql db/
cp -t db /tmp/1.sql
install -m 644 /tmp/new {0}
ln -sf /tmp/new {0}
rsync -a --exclude x /tmp/1.sql db/
rm -f -- {0}
sed -i.bak -e s/a/b/ {0}
sed -n -i '' 's/a/b/p' {0}
perl -0pi -e 's/a/b/' {0}
gawk -i inplace 1 {0}
dd if=/dev/zero of={0}
curl -fsSLo {0} localhost/x
sort -o {0} a
patch {0} fix.patch
generate --output={0}
git -C db rm 1.sql
git restore --source main {0}
git checkout main -- {0}
npx prettier --write {0}
uv run ruff format {0}
bash -c 'cd db && cat > 1.sql'
echo {0} | xargs -I % rm %
ls {0} | while read -r f; do rm "$f"; done
rm $(ls {0})
ls {0} | grep -v x | sort | xargs rm
git restore --staged --worktree {0}
python3 -c "open('{0}', 'w').write('x')"
node -e "require('fs').writeFileSync('{0}', 'x')"
"""
WRITES_WITH_INPUT = (
    "cat <<E > {0}\nx\nE",
    "cat <<E | tee {0}\nx\nE",
    "git apply <<E\n+++ b/{0}\nE",
    "python - <<E\np = Path('{0}')\nq = 'other'\np.write_text(open(q).read())\nE",
)


@pytest.mark.parametrize("form", [*WRITES.strip().splitlines(), *WRITES_WITH_INPUT])
def test_a_written_file_is_found_and_never_in_a_quotation(form):
    command = form.format("db/1.sql")
    assert written(command) == ["db/1.sql"]
    assert written(f"echo {shlex.quote(command)}") == []


@pytest.mark.parametrize(
    "command",
    [
        *("cat < db/1.sql", "make >&2 2>/dev/null", "[[ a > db/1.sql ]]", "echo $((1 > 2))"),
        *("sed -n 1p db/1.sql", "sed -e 's/i/j/' db/1.sql", "perl -ne print db/1.sql"),
        *("git rm --cached db/1.sql", "git restore --staged db/1.sql", "black --check db/a.py"),
        *("prettier db/a.ts", "grep -o x.sql db", "kubectl get pods --output json"),
        *("ssh host 'rm db/1.sql'", "docker exec api rm db/1.sql", "bun install db/x y"),
        *("tar czf /tmp/a.tgz -C db .", "cat > $SCRATCH/a.py", "cd $SCRATCH && touch a.py"),
        *("scp a.py host:/srv/a.py", "cat list | xargs -I % rm %", "go build -mod=vendor"),
        *("python -c \"print(open('db/1.sql').read())\"", "cat <<E\nrm db/1.sql > db/2.sql\nE"),
    ],
)
def test_a_command_that_only_reads_writes_nothing(command):
    assert written(command) == []


@pytest.mark.parametrize(
    "command",
    [
        *("git mv {} old/", "mv {} old/", "mv -t old {}", "mv {} -t old", "mv -vt old {}"),
        *("mv --target-directory=old {}", "mv --target-directory old -- {}"),
        *("echo {} | xargs mv -t old", "mv -S .bak {} old/", "mv --suffix .bak -t old {}"),
    ],
)
def test_a_move_writes_both_places(command):
    assert written(command.format("db/1.sql")) == ["db/1.sql", "old/1.sql"]
    both = ["db/1.sql", "db/2.sql", "old/1.sql", "old/2.sql"]
    assert written(command.format("db/1.sql db/2.sql")) == both


@pytest.mark.parametrize(
    "ending",
    [
        " && ".join(["true"] * 10_000),
        "$(" * 5_000 + ")" * 5_000,
        "for a in 1 2 3 4 5 6 7 8 9; do " * 12 + "true" + "; done" * 12,
        """X='eval "$X; $X"'; eval "$X" """,
        "X=ab; " + "X=$X$X$X; " * 200 + "$X",
    ],
    ids=["long", "deep", "loops", "endless", "growing"],
)
def test_a_command_without_end_is_followed_only_so_far(ending):
    followed = trace(f"git push; {ending}")
    assert followed.calls[0].arguments == ["push"] and len(followed.calls) < MOST_STEPS


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*(LAUNCHES + WRITES).split(), "\n", "\0", "~x", "é"]), max_size=12)
)
def test_any_words_give_absolute_paths(words):
    assert all(path.startswith("/") for path in trace(" ".join(words)).written)
