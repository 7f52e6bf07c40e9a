"""Tell what belongs to a repository that was at a project's path before it.

The clients file everything by path, so they take the two for one.
"""

from helix.clients.exchange import Transcript
from helix.entry.ids import exchange_id
from helix.index.reader import Reader
from helix.index.view import View
from helix.store.files import written_at
from helix.store.project import Project
from helix.store.repository import read_repository


class Predecessors:
    """The other stores that were once bound to the project's path."""

    def __init__(self, reader: Reader, project: Project) -> None:
        own = reader.view().store
        self._stores = [
            store
            for store in reader.home.store_folders()[1:]
            if store != own
            and (
                store.name == project.folder_name
                or any(c.root == project.main_root for c in read_repository(store.path).checkouts)
            )
        ]
        self._arrival = _arrival(project) if self._stores else 0.0

    def wrote(self, path: str) -> bool:
        """Whether a file was last written before this project came to the path."""
        return written_at(path) < self._arrival

    def held(self, path: str, transcript: Transcript) -> bool:
        """Whether a conversation is theirs. A client may have touched its file since."""
        if self.wrote(path):
            return True
        earlier = [exchange_id(e.key) for e in transcript.whole if e.began < self._arrival]
        for view in map(View, self._stores if earlier else ()):
            view.refresh()
            if any(map(view.history, earlier)):
                return True
        return False


def _arrival(project: Project) -> float:
    """When the repository was made, which is when git wrote its `description`."""
    return written_at(f"{project.identity}/description")
