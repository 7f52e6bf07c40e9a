"""`helix sync`, `helix share` and `helix unshare`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from helix.cli.options import dir_option, json_option
from helix.cli.output import console, notice, print_json
from helix.entry.masking import Masking
from helix.errors import HelixError
from helix.index.reader import Reader, open_reader
from helix.text.formatting import plural, printable
from helix.transfer.bulk import skipped
from helix.transfer.sync import syncer
from helix.transfer.sync.exchange import Exchanged
from helix.transfer.sync.place import join, keep_apart, namesakes
from helix.transfer.sync.status import enlist, read_places, sync_status
from helix.transfer.team import intake, publisher
from helix.writer.writer import Writer


@click.command()
@click.argument("place", metavar="[FOLDER]", required=False, type=click.Path(file_okay=False))
@click.option("--join", "joined", metavar="NAME", help="Use this place of the folder, for good.")
@click.option("--apart", is_flag=True, help="Take the places that sync names for other projects'.")
@dir_option
@json_option
def sync(
    place: str | None, joined: str | None, apart: bool, folder: str | None, as_json: bool
) -> None:
    """Bring this project's store and the global one into agreement with a folder, both ways.

    Let git, Syncthing or Dropbox carry the folder. One serves every project. By default it is the
    setting sync.folder, with which a job does this by itself.
    """
    reader = open_reader(folder)
    settings, stores = reader.config.sync, [view.store for view in reader.views]
    place = os.path.abspath(os.path.expanduser(place)) if place else settings.path
    if not place and (joined or apart):  # an answer to what the last sync said
        last = sync_status(stores[0])
        place = next((each for each in last.folders if last.place.startswith(f"{each}/")), "")
    if not place:
        raise HelixError("give a folder, or set one with `helix config sync.folder FOLDER`")
    enlist(reader)
    if all(place not in sync_status(store).folders for store in stores):
        _introduce(reader, place)
    was_emptied = any(syncer.was_emptied(store, place) for store in stores)
    syncer.prepare_folder(stores, place)
    if was_emptied:
        notice(f"{place} was empty, and is filled again. Nothing is deleted here.")
    before = read_places(own := stores[0]).used.get(place)
    if joined is not None:
        join(reader.home, own, place, joined)
    if apart:
        keep_apart(reader.home, own, place)
    # The global store first, since the project's entries may supersede its own.
    reports = {v.store.scope: syncer.sync(Writer(reader), v, place) for v in reversed(reader.views)}
    problems = [problem for report in reports.values() for problem in report.problems]
    stopped = read_places(own).stopped
    for line in (*_on_places(reader, place, before), *skipped(problems), *stopped):
        notice(line)
    reports[own.scope].problems += stopped
    if as_json:
        print_json(reports)
    else:
        console.print("\n".join(f"{scope}: {_summary(each)}" for scope, each in reports.items()))
    if problems or stopped:
        sys.exit(1)


@click.command()
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@click.option("--yes", "-y", is_flag=True, help="Do not ask at a terminal.")
@dir_option
@json_option
def share(names: tuple[str, ...], yes: bool, folder: str | None, as_json: bool) -> None:
    """Put entries in the repository's .helix/ for the team, or update them there.

    It shows each text first, as the team will get it. Committing the files is up to you.
    """
    reader, masking = open_reader(folder), Masking()
    intake.catch_up(writer := Writer(reader))
    ids = list(dict.fromkeys(name.removeprefix("#") for name in names))
    entries = [publisher.as_shared(reader, name, ids, masking) for name in ids]
    for entry in () if as_json else entries:
        facts = filter(None, (entry.topic, entry.source, *entry.tags, *entry.when))
        console.print(printable(f"#{entry.id} {' · '.join(facts)}\n{entry.text}\n"))
    for line in masking.notices("masked for sharing"):
        notice(line.partition(". In a terminal")[0])
    if not yes and sys.stdin.isatty():
        click.confirm("Share this with everyone who can read the repository?", abort=True, err=True)
    written = publisher.share(writer, entries)
    paths = list(map(reader.worktree.relative, written))
    obstacle = publisher.obstacle(reader.worktree, written)
    if as_json:
        print_json({"files": paths} | ({"warning": obstacle} if obstacle else {}))
    else:
        last = f"Not shared yet: {obstacle}." if obstacle else "Commit to share."
        console.print(printable("\n".join((*(f"wrote {path}" for path in paths), last))))


@click.command()
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@dir_option
def unshare(names: tuple[str, ...], folder: str | None) -> None:
    """Take entries out of .helix/. You keep them in private, and git's history keeps its copy."""
    reader = open_reader(folder)
    intake.catch_up(writer := Writer(reader))
    for name in names:
        console.print(
            printable(f"removed {reader.worktree.relative(publisher.unshare(writer, name))}")
        )


def _introduce(reader: Reader, place: str) -> None:
    """Before the first sync with a folder, whose name may be a slip."""
    if reader.config.sync.episodes:
        notice(syncer.EPISODES_NOTICE)
    if reader.project.is_repository and Path(place).is_relative_to(reader.worktree.root):
        notice(f"{place} is inside this repository, so a commit would publish your private notes.")
    if sys.stdin.isatty() and not syncer.is_prepared(place):
        click.confirm(f"Write your notes to {place}?", default=True, abort=True, err=True)


def _on_places(reader: Reader, folder: str, before: str | None) -> Iterator[str]:
    """Lines on a change of the project's place, and on others that may be the same project."""
    store = reader.view().store
    if before and before != (name := read_places(store).used[folder]):
        yield (
            f"this project's place is now {name}. A machine that is still at {before} gets nothing "
            f"more until it has the same remote, or runs `helix sync --join {name}`."
        )
    for other in namesakes(reader.home, store, folder):
        yield (
            f"{other} is kept apart. If it is this project, this one needs the same remote, or "
            f"`helix sync --join {other}`; if not, `helix sync --apart` ends this notice."
        )


def _summary(report: Exchanged) -> str:
    counts = {"sent": report.sent, "received": report.received, "deleted": len(report.deleted)}
    counts["erased, as forgotten"] = report.erased
    counts["withdrawn, as sync.episodes is off"] = report.withdrawn
    said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    if report.conflicts:
        said += f"; {plural(report.conflicts, 'conflict')}: `helix topics insights` has both texts"
    for entry_id in report.returned:
        said += f"; #{entry_id} is back, as another machine changed or restored it"
    return said or "nothing to do"
