"""Have ops/install build the plugin's sources in the background, and say how far that is.

Beside the builds:

  setup.log   what the installer prints; it is locked for as long as the installer runs
  setup.json  how the last attempt went, until the user has been told that Helix is ready
  setup.lock  held for the moment that it takes to read and change setup.json

Run as a program, this file is the background process.
"""

import contextlib
import fcntl
import json
import os
import re
import runpy
import shlex
import subprocess
import sys
import time
import traceback
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).resolve().parents[2]
installer = SimpleNamespace(**runpy.run_path(str(ROOT / "ops/install")))
HELIX = str(installer.PROGRAMS / "helix")
LOG, STATE, LOCK = (installer.INSTALL / f"setup.{ending}" for ending in ("log", "json", "lock"))
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 60, 3600
# The client's environment holds its API key, and the installer outlives the client. So it
# gets no TMPDIR either, which may be removed when the conversation ends.
PASSED = re.compile(
    r"HOME|PATH|LANG|TZ|NETRC|CARGO_HOME|\w+_CA_BUNDLE|(?i:\w+_proxy)"
    r"|(HELIX|HF|XDG|LC|SSL_CERT|PIP|UV|OPENBLAS)_\w+"
)


def is_usable():
    """Whether some build can serve. An upgrade of the system may have removed its Python."""
    return all(os.access(path, os.X_OK) for path in (HELIX, installer.CURRENT / "bin/python"))


def is_wanted():
    """Whether the plugin's sources should be built.

    The code that the user fetched last stands, whether by `claude plugin` or by ops/install. So
    neither of them, nor two versions of the plugin, ever takes `current` back from the other.
    """
    if not is_usable():
        return True
    stamp, fetched = installer.CURRENT / installer.STAMP, installer.sources_fetched()
    if stamp.exists() and stamp.stat().st_mtime_ns >= fetched:
        return False
    digest = stamp.read_text() if stamp.exists() else ""
    built = next(installer.CURRENT.glob("lib/*/site-packages"))
    # An earlier release might not read the stores that a later one has migrated.
    if digest != installer.sources_digest() and version_in(ROOT) >= version_in(built):
        return True
    installer.stamp_build(installer.CURRENT, digest, fetched)  # so that no later start asks again
    return False


def version_in(folder):
    source = (folder / "helix/__init__.py").read_text()
    return [int(part) for part in re.search(r'__version__ = "(\d+)\.(\d+)\.(\d+)', source).groups()]


def is_running():
    with installer.locked(LOG) as is_free:
        return not is_free


def wait_for_installer():
    with installer.locked(LOG, wait=True):
        return


@contextlib.contextmanager
def shared_state():
    """Lock and read the state, and save it afterwards. One that was emptied is removed."""
    installer.INSTALL.mkdir(parents=True, exist_ok=True)
    with installer.locked(LOCK, wait=True):
        try:
            state = json.loads(STATE.read_bytes())
        except (FileNotFoundError, ValueError):
            state = {}
        yield state
        if state:
            with installer.replacing(STATE) as draft:
                draft.write_text(json.dumps(state))
        else:
            STATE.unlink(missing_ok=True)


def advance(is_forced=False):
    """Start the installer if that is due, and give the status in words, or "" if there is none."""
    try:
        with shared_state() as state:
            return _advance(state, is_forced)
    except OSError as error:
        return f"Helix cannot be set up in {installer.INSTALL}: {error}"


def _advance(state, is_forced):
    if is_running():
        return working_message()
    if not is_wanted():
        if not state.get("is_done"):
            state.clear()
        return state.get("status", "")
    if state.get("root") != str(ROOT) or state.get("is_done"):
        state.clear()
    due = state.get("tried", 0) + wait_after(state.get("attempts", 0))
    # An attempt in the future means that the clock was set back.
    if state and state["tried"] <= time.time() < due and not is_forced:
        return state["status"]
    attempts = state.get("attempts", 0) + 1
    # This status shows only if the installer ends without replacing it.
    status = failure_message("the installer was interrupted", attempts)
    state.update(root=str(ROOT), attempts=attempts, tried=time.time(), status=status)
    start_installer()
    return working_message()


def wait_after(attempts):
    return min(FIRST_WAIT_SECONDS * 2 ** (attempts - 1), LONGEST_WAIT_SECONDS)


def news_for(conversation):
    """The status, unless this conversation has been told it already."""
    status = advance()
    with contextlib.suppress(OSError), shared_state() as state:
        if state.get("is_done") and status == state["status"]:
            state.clear()
        elif state:
            told = state.setdefault("told", {})
            if told.get(conversation) == status:
                return ""
            told[conversation] = status
    return status


def retry():
    """Try at once, wait for the end, and give an exit status."""
    print(advance(is_forced=True), flush=True)
    wait_for_installer()
    print(advance() or "Helix is ready.")
    return int(is_wanted())


def start_installer():
    with open(LOG, "a") as log:
        fcntl.flock(log, fcntl.LOCK_EX)  # the installer inherits the lock with its output
        log.truncate(0)
        # The shell leaves at once, so the installer is no descendant that the client could end.
        subprocess.run(
            ["/bin/sh", "-c", '"$@" &', "sh", sys.executable, "-EsBu", __file__],
            env={name: value for name, value in os.environ.items() if PASSED.fullmatch(name)},
            cwd=installer.USER_HOME,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def working_message():
    if is_usable():
        return f"Helix is updating, and its earlier build serves meanwhile. The log is {LOG}"
    return (
        "Helix is setting itself up in the background, which takes a few minutes. "
        f"You can go on working, and it will say when it is ready. The log is {LOG}"
    )


def ready_message():
    link = installer.LINKS / "helix"
    command = link if installer.is_our_link(link) else HELIX
    return (
        f"Helix is ready, and its command is {command}. It captures conversations, on this "
        "machine; `helix config capture.enabled false` turns that off. In a project, "
        "`helix init` reads the earlier ones, with any that ended during the setup."
    )


def failure_message(cause, attempts):
    what = "updated, so its earlier build serves" if is_usable() else "set up"
    command = shlex.join([str(ROOT / "ops/plugin/helix"), "retry"])
    return (
        f"Helix could not be {what}: {cause}. The log is {LOG}. It needs the network, and about "
        f"1 GB of disk. It tries again after {wait_after(attempts) // 60} min, when you next use "
        f"Claude Code. To try at once, run: {command}"
    )


def logged_cause():
    """The deepest cause that uv or pip printed, or else the first error."""
    log = LOG.read_text(errors="replace")
    if package := re.search(r"install (python[\d.]+-venv)", log):  # Debian leaves it out of Python
        return f"the system's package {package[1]} is not installed"
    causes = re.findall(r"(?im)(?:cause:|caused by:|╰─▶|a new connection:) *(.+?)(?:'\)|$)", log)
    errors = re.findall(r"(?im)^error: *(.+)", log)
    return [*causes[-1:], *errors, "the installer failed"][0][:200].rstrip(".:")


def install():
    """Build the sources, and record how that went."""
    was_usable = is_usable()
    try:
        installer.install_for_plugin(is_wanted)
    except SystemExit as stop:
        print(stop)
    except OSError as error:
        traceback.print_exc()
        print(f"error: {error}")
    with shared_state() as state:
        if is_wanted():
            status = failure_message(logged_cause(), state.get("attempts", 1))
        else:
            status = "Helix has been updated, and is ready." if was_usable else ready_message()
            state["is_done"] = True
        state.update(root=str(ROOT), tried=time.time(), status=status)


if __name__ == "__main__":
    install()
