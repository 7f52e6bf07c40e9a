"""The one table of programs: the options of each, what it starts, and which files it writes.

A program that is missing here still matches a rule by its own name. Lists are words with spaces
between them.
"""

from enum import Enum, auto

from msgspec import Struct, structs


class Runs(Enum):
    """Where a program's arguments name the command that it starts."""

    NOTHING = auto()
    OPERANDS = auto()  # `timeout 5 make`
    FILE = auto()  # `python manage.py migrate`
    SHELL = auto()  # a file, the text after -c, or else the input
    TEXT = auto()  # `eval make test`: the operands, joined and read again
    AFTER_DASHES = auto()  # `mise exec node@22 -- make`
    EXEC = auto()  # `find . -exec rm {} +`


class Files(Enum):
    """Where a program's arguments name the files that it works on."""

    NONE = auto()
    OPERANDS = auto()
    AFTER_SCRIPT = auto()  # `sed SCRIPT FILE…`, unless an option gives the script
    COPIES = auto()  # `cp FILE… PLACE`
    MOVED = auto()  # both the files and their new place
    EXISTING = auto()  # `git checkout main FILE`
    FOUND = auto()  # `find FOLDER -name PATTERN`
    FOLDER = auto()  # its working folder
    PATCHED = auto()  # those that a patch names
    IN_CODE = auto()  # those that `python -c CODE` opens to write


class Program(Struct, frozen=True):
    """What Helix knows of a program, or of one of its subcommands."""

    valued: str = ""  # the options that take a value, beside those in the fields below
    suffixed: str = ""  # the options whose value, if any, is attached, as in `sed -i.bak`
    folder: str = ""  # the options that name its working folder
    has_long_options: bool = False  # `-delete` is one option, and no cluster
    has_bare_options: bool = False  # as in `tar xf`
    implied: str = ""  # a subcommand that may be left out
    has_goals: bool = False  # each operand is a task, in any order

    runs: Runs = Runs.NOTHING
    after: int = 0  # the operands before the command, such as a lock file
    shell_text: str = ""  # the options whose value is a shell command
    not_with: str = ""  # the options, or first operands, with which it starts nothing
    is_wrapper: bool = False  # the command does the same work as it would alone
    is_remote: bool = False  # the command's files are not this machine's
    takes_list: bool = False  # the command gets the files that the program before a pipe lists

    files: Files = Files.NONE
    script: str = ""  # the options that give its script, pattern or code
    lists: bool = False  # it prints those files' names
    writes: bool = False  # it writes those files
    writes_with: str = ""  # or it does with one of these options
    keeps_with: str = ""  # but not with one of these
    outputs: str = ""  # the options that name a file or a folder to write

    def having(self, **changes: object) -> "Program":
        return structs.replace(self, **changes)


_LAUNCHER = Program(runs=Runs.OPERANDS)
_WRAPPER = _LAUNCHER.having(is_wrapper=True)
_WRITER = Program(files=Files.OPERANDS, writes=True, keeps_with="--dry-run")
_FORMATTER = _WRITER.having(valued="--config --exclude", keeps_with="--check --check-only --diff")
_FIXER = Program(valued="-c --config --ignore-path --exclude", files=Files.OPERANDS)
_COPIER = _WRITER.having(files=Files.COPIES)
_GNU_COPIER = _COPIER.having(valued="-S --suffix", outputs="-t --target-directory")
_INTERPRETER = Program(runs=Runs.FILE, files=Files.IN_CODE, writes=True)
_NODE_PACKAGES = _LAUNCHER.having(
    valued="-F --filter -w --workspace -p --package --env-file",
    folder="-C --dir --cwd --prefix",
    shell_text="-c --call",
)
_NODE_SCRIPTS = _NODE_PACKAGES.having(valued="-F --filter --env-file", implied="run")
# A package manager starts a program by its bare name, unless that is a command of its own.
_OWN_COMMANDS = (
    "add audit config create i info init install link list ls outdated pack patch pm publish "
    "remove rm uninstall unlink up update upgrade version why"
)
_UV = Program(
    valued="-p --python -w --with --with-requirements --with-editable --from --project --package "
    "--extra --group --only-group --no-group --env-file --index --config-file "
    "--cache-dir --index-url --extra-index-url --default-index --color",
    folder="--directory",
)
_DOCKER = Program(
    valued="-f --file -p --project-name --profile --project-directory --env-file -H --host "
    "--context -e --env -u --user -w --workdir -v --volume --mount --name --network --platform "
    "--publish --entrypoint -l --label -m --memory --cpus --gpus --add-host --pull --index"
)
_CONTAINER = _DOCKER.having(runs=Runs.OPERANDS, after=1, is_remote=True)
_KUBECTL = Program(valued="-n --namespace --context --kubeconfig --cluster -o -f -l -c")

# A key names one or more programs, with commas between them.
_TABLE = {
    # Wrappers
    "builtin, busybox, chronic, nohup, setsid, unbuffer": _WRAPPER,
    "caffeinate": _WRAPPER.having(valued="-t -w"),
    "command": _WRAPPER.having(not_with="-v -V"),
    "env": _WRAPPER.having(valued="-u --unset", folder="-C --chdir", shell_text="-S"),
    "exec": _WRAPPER.having(valued="-a"),
    "flock": _WRAPPER.having(after=1, valued="-w --timeout --wait -E", shell_text="-c --command"),
    "nice, ionice": _WRAPPER.having(valued="-n -c --adjustment"),
    "stdbuf": _WRAPPER.having(valued="-i -o -e"),
    "sudo, doas": _WRAPPER.having(valued="-u --user -g --group -p -C", folder="-D --chdir"),
    "time, gtime": _WRAPPER.having(valued="-f --format", outputs="-o"),
    "timeout, gtimeout": _WRAPPER.having(after=1, valued="-s --signal -k --kill-after"),
    "xargs": _WRAPPER.having(valued="-I -J -n -L -P -s -d -a -E", suffixed="-i", takes_list=True),
    "arch, cross-env, entr, faketty, npm-run, proxychains, sandbox-exec": _LAUNCHER,
    "chrt, faketime, gosu, taskset": _LAUNCHER.having(after=1),
    "script": _LAUNCHER.having(after=1, shell_text="-c --command"),
    "strace, ltrace, valgrind": _LAUNCHER.having(valued="-e -p -s", outputs="-o"),
    "xvfb-run": _LAUNCHER.having(valued="-n -s -e -f"),
    # Shells and interpreters
    "bash, dash, fish, ksh, sh, zsh": Program("-o -O --rcfile", runs=Runs.SHELL, not_with="-n"),
    "source, .": Program(runs=Runs.FILE),
    "eval, hyperfine": Program("-w --warmup -r --runs", runs=Runs.TEXT),
    "tmux new, tmux new-session, tmux new-window": Program("-s -n -t -c", runs=Runs.TEXT),
    "watch": Program("-n --interval", runs=Runs.TEXT),
    "parallel": _LAUNCHER.having(valued="-j --jobs -n", takes_list=True),
    "su": Program(shell_text="-c --command"),
    "python, pypy": _INTERPRETER.having(valued="-W -X", suffixed="-m", script="-c"),
    "node, tsx, ts-node, deno, deno run": _INTERPRETER.having(
        valued="-r --require --import --loader", script="-e --eval -p --print"
    ),
    "php": _INTERPRETER.having(valued="-d", script="-r"),
    "perl, ruby": Program(
        valued="-I -M -r",
        suffixed="-i",
        runs=Runs.FILE,
        files=Files.AFTER_SCRIPT,
        script="-e -E",
        writes_with="-i",
    ),
    "coverage run": Program("--source --rcfile --omit --include", runs=Runs.FILE),
    # Package runners
    "uv, uv tool": _UV,
    "uv run, uv tool run, uvx": _UV.having(runs=Runs.OPERANDS),
    "poetry, pdm, pipenv, hatch, rye, pixi": Program("-e --env -p", folder="-C --directory"),
    "poetry run, pdm run, pipenv run, hatch run, rye run, pixi run, pipx run": _LAUNCHER.having(
        valued="-e --env --environment --spec --python"
    ),
    "npm": _NODE_PACKAGES.having(runs=Runs.NOTHING),
    "npx, pnpx, bunx, npm exec, npm x, pnpm exec, pnpm dlx, bun x": _NODE_PACKAGES,
    "yarn exec, yarn dlx, corepack": _NODE_PACKAGES,
    "pnpm, yarn": _NODE_SCRIPTS.having(not_with=_OWN_COMMANDS),
    "pnpm run, yarn run, bun run": _NODE_SCRIPTS,
    "yarn workspace": _NODE_SCRIPTS.having(after=1, not_with=_OWN_COMMANDS),
    "bun": _NODE_SCRIPTS.having(
        not_with=f"{_OWN_COMMANDS} build test", files=Files.IN_CODE, writes=True, script="-e --eval"
    ),
    "bundle exec, composer exec, go tool, stack exec, cabal exec, dotnet tool run": _LAUNCHER,
    "go run": Program("-tags -ldflags", has_long_options=True, runs=Runs.FILE),
    "xcrun": _LAUNCHER.having(valued="-sdk -toolchain", has_long_options=True, not_with="-f -find"),
    # Environment managers
    "conda run, mamba run, micromamba run": _LAUNCHER.having(
        valued="-n --name -p --prefix", folder="--cwd"
    ),
    "asdf exec, nodenv exec, pyenv exec, rbenv exec, devbox run, dotenv run": _LAUNCHER,
    "direnv exec, nvm exec, rustup run": _LAUNCHER.having(after=1),
    "fnm exec, volta run": _LAUNCHER.having(valued="--using --node"),
    "dotenv, env-cmd": _LAUNCHER.having(valued="-e -f -v --file"),
    "mise": Program("-E --env -j", folder="-C --cd"),
    "mise exec, mise x, doppler run, infisical run, op run, dotenvx run, aws-vault exec": Program(
        runs=Runs.AFTER_DASHES, shell_text="--command"
    ),
    "nix develop, nix shell": Program(runs=Runs.EXEC),
    "nix-shell": Program(shell_text="--run --command"),
    # Containers and other machines
    "docker, docker compose, docker-compose, podman": _DOCKER,
    "docker exec, docker run, podman exec, podman run": _CONTAINER,
    "docker compose exec, docker compose run, docker-compose exec, docker-compose run": _CONTAINER,
    "kubectl, helm": _KUBECTL,
    "kubectl exec, kubectl run": _KUBECTL.having(runs=Runs.AFTER_DASHES, is_remote=True),
    "ssh": Program("-p -i -l -o -F -J -L -R -D", runs=Runs.TEXT, after=1, is_remote=True),
    # Task runners
    "make, gmake": Program("-f -j -I -o -W", folder="-C --directory", has_goals=True),
    "gradle, gradlew, mvn, mvnw, rake": Program("-f -p -x", has_goals=True),
    "go, java, terraform, tofu, xcodebuild": Program(has_long_options=True),
    # Git
    "git": Program("-c --git-dir --work-tree --namespace", folder="-C"),
    "git apply, git am": _WRITER.having(files=Files.PATCHED, keeps_with="--check --stat --cached"),
    "git commit": Program("-m --message -F --file -C --author"),
    "git checkout": _WRITER.having(files=Files.EXISTING, keeps_with="-b -B"),
    "git clean, git rm": _WRITER.having(valued="-e", keeps_with="-n --dry-run --cached"),
    "git grep": Program("-A -B -C -m", files=Files.AFTER_SCRIPT, script="-e -f", lists=True),
    "git mv": _WRITER.having(files=Files.MOVED, keeps_with="-n --dry-run"),
    "git restore": _WRITER.having(
        valued="-s --source", writes_with="-W --worktree", keeps_with="-S --staged"
    ),
    # Programs that read or list files
    "bat, cat, less, nl": Program(files=Files.OPERANDS),
    "echo, ls, git ls-files": Program(files=Files.OPERANDS, lists=True),
    "head, tail": Program("-n -c", files=Files.OPERANDS),
    "grep, egrep, fgrep, rg, ag, ack, ugrep": Program(
        "-A -B -C -m -g -t -T --glob --type --include --exclude",
        files=Files.AFTER_SCRIPT,
        script="-e -f",
        lists=True,
    ),
    "fd, fdfind": Program("-e -t -d -E", runs=Runs.EXEC, files=Files.AFTER_SCRIPT, lists=True),
    "find": Program(
        has_long_options=True, runs=Runs.EXEC, files=Files.FOUND, lists=True, writes_with="-delete"
    ),
    # Programs that write files
    "rm, rimraf, shred, trash, unlink, tee, sponge, dos2unix, unix2dos, ed": _WRITER,
    "touch, truncate": _WRITER.having(valued="-d -r -s -t"),
    "gzip, gunzip, bzip2, xz": _WRITER.having(keeps_with="-c --stdout -l -t"),
    "cp, ln, ditto": _GNU_COPIER,
    "install": _GNU_COPIER.having(valued="-m -o -g", keeps_with="-d"),
    "rsync": _COPIER.having(valued="-e --exclude --include --filter", keeps_with="-n --dry-run"),
    "scp": _COPIER.having(valued="-P -i -o -F"),
    "mv": _GNU_COPIER.having(files=Files.MOVED),
    "patch": _WRITER.having(valued="-p -i", folder="-d", files=Files.PATCHED, outputs="-o"),
    "sed, gsed": Program(
        suffixed="-i",
        files=Files.AFTER_SCRIPT,
        script="-e --expression -f --file",
        writes_with="-i --in-place",
    ),
    "awk, gawk": Program("-F -v -i", files=Files.AFTER_SCRIPT, script="-f", writes_with="-i"),
    "sd": _WRITER.having(files=Files.AFTER_SCRIPT, keeps_with="-p --preview"),
    "yq": Program(files=Files.AFTER_SCRIPT, writes_with="-i --inplace"),
    "ex, vi, vim, nvim": _WRITER.having(valued="-c -u"),
    "curl, sort, pandoc, base64, rustc": Program(outputs="-o"),
    "cc, gcc, clang, g++, go build": Program(has_long_options=True, outputs="-o"),
    "dd": Program(outputs="of"),
    "openssl": Program(has_long_options=True, outputs="-out -keyout"),
    "pg_dump": Program(outputs="-f --file"),
    "tar": Program(
        "-f",
        folder="-C --directory",
        has_bare_options=True,
        files=Files.FOLDER,
        writes_with="-x --extract",
    ),
    "unzip": Program(outputs="-d"),
    "wget": Program(outputs="-O --output-document -P"),
    # Formatters
    "black, isort, ruff format, rustfmt, sqlfluff fix, sqlfluff format": _FORMATTER,
    "go fmt, terraform fmt, deno fmt": _FORMATTER.having(
        has_long_options=True, keeps_with="-check -n"
    ),
    "gofmt, gofumpt, goimports, prettier, shfmt": _FIXER.having(writes_with="-w --write"),
    "clang-format, autopep8, yapf": _FIXER.having(writes_with="-i --in-place"),
    "eslint, stylelint, ruff check, biome check, biome format, biome lint": _FIXER.having(
        writes_with="--fix --write"
    ),
}

PROGRAMS = {name: program for names, program in _TABLE.items() for name in names.split(", ")}
# Ways to write one command.
SYNONYMS = (
    ("docker compose", "docker-compose"),
    ("git commit --no-verify", "git commit -n"),
    ("npm install", "npm i", "npm add"),
    ("npm start", "npm run start"),
    ("npm test", "npm run test", "npm t"),
)
UNKNOWN = Program()
COMMON_OUTPUTS = "--output --out --outfile --out-file --output-file"  # of any program
