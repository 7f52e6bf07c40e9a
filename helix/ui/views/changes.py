"""Tell the page when to ask its questions again."""

from helix.index.elsewhere import EVERYWHERE
from helix.index.reader import Reader
from helix.store import layout
from helix.store.files import stamp_of
from helix.store.journal import journals_of
from helix.text.hashing import hash_text
from helix.transfer.team.status import shared_paths
from helix.ui.projects import project_of
from helix.ui.questions import Json, Question

_OF_THE_HOME = (layout.CONFIG, layout.WRITER_STATE, layout.PROJECTS)
_OF_A_STORE = (
    *(layout.LOG, layout.CONFIG, layout.JOB_FILES),
    *(layout.SYNC_STATUS, layout.TEAM_STATUS, layout.READING_LIST),
)


def changes(reader: Reader, question: Question) -> Json:
    """A number that changes with all that the page shows. It is asked for every second."""
    paths = [
        *journals_of(reader.home, project_of(reader))[:1],
        *map(reader.home.file, _OF_THE_HOME),
    ]
    paths += shared_paths([reader.worktree.root])
    for view in reader.views:
        paths += layout.files_in(view.store.path, lambda file: file.format == "table")
        paths += map(view.store.file, _OF_A_STORE)
    if question.scope == EVERYWHERE:
        paths += (store.log for store in reader.home.all_stores())
    stamps = list(map(stamp_of, paths))
    return {"version": str(hash_text(f"{stamps} {reader.embedder.loader.ready} {reader.now()}"))}
