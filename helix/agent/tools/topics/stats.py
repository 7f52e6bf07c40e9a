"""The `stats` action: how much is stored, its tags, and the state of the index."""

import os
from collections import Counter
from collections.abc import Sequence

import numpy as np

from helix import clock
from helix.agent.tools.arguments import TopicsArguments
from helix.agent.tools.reply import Reply, listing
from helix.index import keys
from helix.index.embedding.vectors import VectorFile
from helix.index.reader import Reader
from helix.index.view import View
from helix.limits import MIB
from helix.store.layout import INDEX, VECTORS
from helix.text.formatting import plural


def stats(reader: Reader, arguments: TopicsArguments) -> Reply:
    views = reader.views_in(arguments.scope)
    return {"default": _totals, "tags": _tags, "index": _indexes}[arguments.detail](views)


def size_text(size: int) -> str:
    if size < 10_000:
        return f"{size:,} bytes"
    return f"{size / 1024:,.0f} KiB" if size < MIB else f"{size / MIB:,.1f} MiB"


def _totals(views: Sequence[View]) -> Reply:
    topics = np.unique(np.concatenate([v.arrays["topic"][v.arrays.live] for v in views]))
    dates = np.concatenate([v.arrays["date"][v.arrays.live] for v in views])
    lines = [f"{plural(len(topics), 'topic')}, {plural(len(dates), 'entry')}"]
    data: dict[str, object] = {"topics": len(topics), "count": len(dates)}
    if len(dates):
        oldest, newest = clock.day(int(dates.min())), clock.day(int(dates.max()))
        lines.append(f"from {oldest} to {newest}")
        data |= {"oldest": oldest, "newest": newest}
    stores = []
    for view in views:
        scope, count, size = view.store.scope, view.arrays.count, view.log.size
        dead = view.arrays.dead_bytes
        erasable = f", of which {size_text(dead)} is deleted or edited text" if dead else ""
        lines.append(f"{scope}: {plural(count, 'entry')} in {size_text(size)}{erasable}")
        stores.append({"scope": scope, "path": view.store.path, "entries": count, "bytes": size})
    return Reply("\n".join(lines), data=data | {"stores": stores})


def _tags(views: Sequence[View]) -> Reply:
    counts = sum((Counter(view.counts(keys.TAG)) for view in views), Counter[str]())
    untagged = sum(int((v.arrays.live & ~v.arrays.flagged(keys.TAGGED)).sum()) for v in views)
    lines = (f"{tag}: {count:,}" for tag, count in counts.most_common())
    heading = f"{plural(len(counts), 'tag')}; {plural(untagged, 'entry')} with none"
    text = f"{heading}\n{listing(lines, len(counts), 'these are the most used')}".rstrip()
    return Reply(text, data={"tags": dict(counts.most_common()), "untagged": untagged})


def _indexes(views: Sequence[View]) -> Reply:
    lines, stores = [], []
    for view in views:
        arrays, path = view.arrays, view.store.file(INDEX)
        size = os.path.getsize(path) if os.path.exists(path) else 0
        indexed = int((arrays.live & (arrays["offset"] < max(view.published, 0))).sum())
        vectors = VectorFile(view.store.file(VECTORS)).refresh()
        embedded = int(np.isin(arrays["text"][arrays.live], vectors.keys).sum())
        lines.append(
            f"{view.store.scope}: {plural(arrays.count, 'entry')}, {indexed:,} in the index "
            f"({size_text(size)}), {embedded:,} embedded"
        )
        counts = {"entries": arrays.count, "indexed": indexed, "embedded": embedded}
        stores.append({"scope": view.store.scope, **counts, "bytes": size})
    return Reply("\n".join(lines), data={"stores": stores})
