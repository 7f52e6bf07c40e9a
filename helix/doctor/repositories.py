"""Whether git answers in each project. The anchor and coupling jobs depend on it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from helix.doctor.diagnosis import Diagnosis, ok, problem, remark
from helix.git import Git, GitError, GitTimeoutError, is_repository
from helix.index.memory import Memory

TIMEOUT_SECONDS = 10.0


def check_repositories(memory: Memory) -> Iterator[Diagnosis]:
    roots = filter(is_repository, (store.root() for store in memory.home.all_stores()))
    with ThreadPoolExecutor(8) as pool:
        yield from list(filter(None, pool.map(_fault, roots))) or [ok("no repository hangs")]


def _fault(root: str) -> Diagnosis | None:
    try:
        Git(root, TIMEOUT_SECONDS).run("status", "--porcelain", "--untracked-files=no")
    except GitTimeoutError as error:
        return problem(f"{error}, so its notes cannot follow their code", "try `git status` there")
    except GitError as error:
        return remark(str(error))
    return None
