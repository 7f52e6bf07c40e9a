"""Whether git answers in each project, and its files can be read. The anchor job needs both."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from helix.code.tracking import TRAILS
from helix.doctor.diagnosis import Diagnosis, ok, problem, remark
from helix.git import Git, GitError, GitTimeoutError, is_repository
from helix.index.reader import Reader
from helix.text.formatting import plural

TIMEOUT_SECONDS = 10.0


def check_repositories(reader: Reader) -> Iterator[Diagnosis]:
    roots = filter(is_repository, (store.root() for store in reader.home.all_stores()))
    with ThreadPoolExecutor(8) as pool:
        yield from list(filter(None, pool.map(_fault, roots))) or [ok("no repository hangs")]
    for store in reader.home.all_stores():
        if paths := TRAILS.open(store).cursor:
            yield remark(
                f"the workers may not read {plural(len(paths), 'file')} of {store.root()}, such as "
                f"{paths[0]}, so notes on those do not follow their code",
                "check the permissions; on a Mac, give the terminal Files and Folders access in "
                "System Settings, or keep the project outside Documents, Desktop and Downloads",
            )


def _fault(root: str) -> Diagnosis | None:
    try:
        Git(root, TIMEOUT_SECONDS).run("status", "--porcelain", "--untracked-files=no")
    except GitTimeoutError as error:
        return problem(f"{error}, so its notes cannot follow their code", "try `git status` there")
    except GitError as error:
        return remark(str(error))
    return None
