"""The ambient layers' notes on one file, kept until a store changes."""

from functools import lru_cache, partial
from itertools import chain

from helix.code.source_file import SourceFile
from helix.entry.entry import split_source
from helix.index.derived import ANCHORS, COUPLING
from helix.index.reader import Found, Reader
from helix.inject.candidate import Candidate, Layer
from helix.inject.sources import layers, mentions
from helix.limits import EVENT_CHARACTERS

# A layer's places are filled without regard to what was shown. So reading a file again brings
# only what is new among its best notes, and never works down through all the others.
SYMBOL_NOTES = 3
FOLDER_NOTES = 4
STEM_NOTES = 2
COUPLED_NOTES = 3
DESCRIBING_CHARACTERS = 20_000  # of a file's notes, within which an edit looks for uses
CACHED_FILES = 64


class FileNotes:
    """A file's candidates, which hold while no store changes."""

    def __init__(self, reader: Reader, paths: tuple[str, ...]) -> None:
        """Gather the notes on a file, which has several `paths` if symbolic links lead to it."""
        self.reader = reader
        self.paths = paths
        own, self.more = layers.on_file(reader, paths, EVENT_CHARACTERS)
        self.own = [
            Candidate(found, Layer.FILE, f"on {found.place.file}", is_tied=True) for found in own
        ]
        self._taken = {found.entry.id for found in own}
        self._near: list[Candidate] = []
        for layer, count in (
            (layers.around, FOLDER_NOTES),
            (partial(layers.on_coupled, own=own), COUPLED_NOTES),
            (layers.on_stem, STEM_NOTES),
        ):
            candidates = chain.from_iterable(layer(reader, path) for path in paths)
            self._near += layers.first_few(reader, candidates, count, self._taken)
        self._symbols: list[str] = []  # of the version that was last seen
        self._on_symbols: list[Candidate] = []
        self._by_symbol: dict[str, list[Candidate]] = {}  # an edit leaves most symbols as they were
        self._describing: list[tuple[Found, int]] | None = None

    def candidates(self, source: SourceFile) -> list[Candidate]:
        """The notes of every layer for this version of the file."""
        if (symbols := source.names()) != self._symbols:
            found = chain.from_iterable(map(self._mentioning, mentions.keyed(symbols)))
            self._on_symbols = layers.first_few(self.reader, found, SYMBOL_NOTES, set())
            self._symbols = symbols
        return [*self.own, *self._on_symbols, *self._near]

    def describing(self, source: SourceFile, replaced: str) -> list[Found]:
        """The notes about the code that an edit replaces: with no text given, the whole file."""
        if self._describing is None:
            own = layers.on_file(self.reader, self.paths, DESCRIBING_CHARACTERS)[0]
            self._describing = [(found, split_source(found.place.source)[1]) for found in own]
        if not replaced:
            return [found for found, _ in self._describing]
        lines, symbols = source.around(replaced)
        used = [found for found, line in self._describing if not line or line in lines]
        for candidate in self._on_symbols:
            if any(mentions.mentions_symbol(candidate.found.entry.text, name) for name in symbols):
                used.append(candidate.found)
        return used

    def _mentioning(self, symbol: str) -> list[Candidate]:
        if symbol not in self._by_symbol:
            found = layers.on_symbols(self.reader, [symbol])
            taken = set(self._taken)
            self._by_symbol[symbol] = layers.first_few(self.reader, found, SYMBOL_NOTES, taken)
        return self._by_symbol[symbol]


def notes_on(reader: Reader, paths: tuple[str, ...]) -> FileNotes:
    """The candidates for the file with these paths, as the stores are now."""
    version: list[object] = []
    for view in reader.views:
        version.append(view.cache_key)
        if view.size:
            version += (view.derived.table(ANCHORS), view.derived.table(COUPLING))
    return _cached(reader, paths, tuple(version))


@lru_cache(CACHED_FILES)
def _cached(reader: Reader, paths: tuple[str, ...], _version: tuple[object, ...]) -> FileNotes:
    return FileNotes(reader, paths)
