"""Look for text in every file of a folder."""


def files_holding(folder, *words):
    """The files that hold one of the words, in any letter case."""
    wanted = [word.lower().encode() for word in words]
    return sorted(
        str(path.relative_to(folder))
        for path in folder.rglob("*")
        if path.is_file() and any(map(path.read_bytes().lower().__contains__, wanted))
    )
