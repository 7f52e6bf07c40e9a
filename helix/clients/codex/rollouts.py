"""Find Codex's rollouts: current, archived or compressed.

A conversation that was rewound has a further rollout, named `rollout-TIME-ID_OWNID.jsonl`.
"""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from helix.clients.codex.rows import Session, session_of
from helix.clients.codex.settings import codex_folder
from helix.clients.exchange import Origin
from helix.clients.lines import COMPRESSED, first_line, opened
from helix.clients.origins import is_origin, is_removed
from helix.errors import HelixError
from helix.store.layout import matching
from helix.store.project import Project

_PLACES = ("sessions/*/*/*", "archived_sessions")
_NAME = re.compile(r"rollout-(?:[\d-]{10}T[\d-]{8}-)?([^_]*)(?:_.*)?\.jsonl(?:\.zst)?")


def is_rollout(path: str) -> bool:
    return bool(_conversation_of(path))


def rollouts_named(part: str, near: str = "") -> list[str]:
    """The rollouts with this in their names, the oldest first. Those `near` another count too."""
    pattern = f"rollout-*{glob.escape(part)}*.jsonl*"
    paths = matching(os.path.dirname(near), pattern) if near else []
    for home in dict.fromkeys((*_homes_of(near), codex_folder())):
        paths += (path for place in _PLACES for path in matching(str(home), f"{place}/{pattern}"))
    by_name: dict[str, str] = {}  # Codex holds both forms while it compresses one
    for path in filter(is_rollout, paths):
        by_name.setdefault(_plain_name(path), path)
    return [by_name[name] for name in sorted(by_name)]


def rollouts_of(conversation: str, near: str) -> list[str]:
    """One conversation's rollouts. The last is the one that stands."""
    paths = rollouts_named(conversation, near)
    return [path for path in paths if f"-{_conversation_of(path)}".endswith(f"-{conversation}")]


def rollout_ending(own_id: str, near: str) -> str:
    """The rollout whose name ends in this id, or ""."""
    paths = rollouts_named(own_id, near)
    endings = (f"-{own_id}.jsonl", f"_{own_id}.jsonl")
    return next((path for path in paths if _plain_name(path).endswith(endings)), "")


def moved_to(path: str) -> str:
    """Where a rollout is after it was archived, restored or compressed, or ""."""
    paths = rollouts_of(_conversation_of(path), path) if is_rollout(path) else []
    return next((each for each in paths if _plain_name(each) == _plain_name(path)), "")


def conversations(project: Project) -> Iterator[tuple[str, str]]:
    """Each conversation's last rollout and its folder, or the project's for a removed worktree."""
    is_own = cache(partial(is_origin, project))
    for path in _latest(rollouts_named("")):
        try:
            with opened(path) as file:
                session = session_of(first_line(file))
        except (HelixError, OSError):
            yield path, project.root  # it may be the project's, and reading it will say why not
            continue
        if session:
            origin, folder = origin_of(session), session.cwd.replace("\0", "")
            was_worktree = origin and is_removed(folder) and is_own(origin)
            yield path, project.root if was_worktree else folder
        elif path.endswith(COMPRESSED):
            yield path, project.root


def origin_of(session: Session) -> Origin | None:
    if not (git := session.git) or not (git.repository_url or git.commit_hash):
        return None
    return Origin((git.repository_url or "").replace("\0", ""), git.commit_hash or "")


def _latest(paths: Iterable[str]) -> Iterable[str]:
    return {_conversation_of(path): path for path in paths}.values()


def _conversation_of(path: str) -> str:
    return name[1] if (name := _NAME.fullmatch(os.path.basename(path))) else ""


def _plain_name(path: str) -> str:
    return os.path.basename(path).removesuffix(COMPRESSED)


def _homes_of(rollout: str) -> list[Path]:
    """Codex's folder by a rollout's path, since a worker may not have the user's CODEX_HOME."""
    above = Path(rollout).parents[:4]
    return [each.parent for each in above if each.name in ("sessions", "archived_sessions")]
