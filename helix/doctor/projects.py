"""Each project: which store is its own, whether git answers, and its synced and shared files."""

import shlex
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from helix.code.trails import TRAILS, doubts
from helix.doctor.diagnosis import Diagnosis, ok, problem, remark
from helix.git import Git, GitError, GitOwnerError, GitTimeoutError, is_repository
from helix.index.claims import claims_on_others, is_stray
from helix.index.reader import Reader
from helix.store.ownership import Claim
from helix.text.formatting import plural
from helix.transfer.bulk import LISTED_PROBLEMS
from helix.transfer.sync.place import stops
from helix.transfer.sync.status import sync_status
from helix.transfer.sync.syncer import WAITS
from helix.transfer.team import intake
from helix.transfer.team.status import team_status
from helix.writer.parting import settle_clones
from helix.writer.writer import Writer

TIMEOUT_SECONDS = 10.0


def check_projects(reader: Reader) -> Iterator[Diagnosis]:
    settle_clones(reader.home, reader.project)
    claims = claims_on_others(reader)
    if not claims:
        yield ok("every store's project is in its place")
    for store, claim in claims.items():
        root = store.roots()[0]
        command = f"`helix doctor --relink {store.name}`"
        if is_stray(store):
            yield remark(
                f"what was stored from / is in {store.path}, and / uses the global store now",
                f"run {command} in the project that it is about, or in / to make it global",
            )
        elif claim is Claim.DOUBTFUL and store.root():
            yield remark(
                f"{root} is kept apart, as its remote or its history differs",
                f"if the two are one project, run {command}",
            )
        elif claim is Claim.NONE:
            yield remark(
                f"{root} is gone, and its entries are still in {store.path}",
                f"if it moved, run {command} in its new place",
            )
        elif claim is Claim.DOUBTFUL:
            yield remark(f"{root} seems to have moved here, without its entries", command)
        else:
            yield remark(f"this repository has further entries in {store.path}", command)


def check_repositories(reader: Reader) -> Iterator[Diagnosis]:
    roots = filter(is_repository, (store.root() for store in reader.home.all_stores()))
    with ThreadPoolExecutor(8) as pool:
        faults = [fault for fault in pool.map(_fault, roots) if fault]
    yield from faults or [ok("no repository hangs")]
    for store in reader.home.all_stores():
        if paths := TRAILS.open(store).cursor:
            yield remark(
                f"the workers may not read {plural(len(paths), 'file')} of {store.root()}, such as "
                f"{paths[0]}, so notes on those do not follow their code",
                "check the permissions; on a Mac, give the terminal Files and Folders access in "
                "System Settings, or keep the project outside Documents, Desktop and Downloads",
            )
        if in_doubt := doubts(store):
            path, cause = min(in_doubt.items())
            yield remark(
                f"git cannot tell what became of the code in {plural(len(in_doubt), 'file')}, "
                f"such as {path}, so notes on that are left as they were: {cause}",
                "they are checked again once git answers; a partial clone needs its old files",
            )


def check_sharing(reader: Reader) -> Iterator[Diagnosis]:
    intake.catch_up(Writer(reader.refresh()))
    stores = reader.home.store_folders()
    found = [p for s in stores for p in (*sync_status(s).problems, *team_status(s).problems)]
    for cause in found[:LISTED_PROBLEMS]:
        yield problem(cause, "put that file right; Helix has changed neither it nor its entry")
    synced = ((store, folder) for store in stores for folder in sync_status(store).folders)
    stopped = [cause for store, folder in synced for cause in stops(reader.home, store, folder)]
    for cause in stopped:
        yield problem(cause, "do that in the project's folder; nothing is lost meanwhile")
    waiting = [path for store in stores for path in sync_status(store).waiting]
    for path in waiting[:LISTED_PROBLEMS]:
        yield remark(f"{path}: {WAITS}", "tell the service to keep the sync folder downloaded")
    if not (found or stopped or waiting):
        folder = reader.config.sync.path
        yield ok(f"a job syncs with {folder}" if folder else "no shared or synced file is unsound")


def _fault(root: str) -> Diagnosis | None:
    try:
        Git(root, TIMEOUT_SECONDS).run("status", "--porcelain", "--untracked-files=no")
    except GitTimeoutError as error:
        return problem(f"{error}, so its notes cannot follow their code", "try `git status` there")
    except GitOwnerError:
        command = f"git config --global --add safe.directory {shlex.quote(root)}"
        return problem(
            f"git refuses to read {root}, which another user owns, so its notes cannot follow "
            "code that moves",
            f"if you trust it, run `{command}`",
        )
    except GitError as error:
        return remark(str(error))
    return None
