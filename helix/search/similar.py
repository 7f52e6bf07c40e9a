"""Find the entries that a new one may be correcting."""

from helix.log.entry import Entry
from helix.memory import Memory
from helix.search.hits import Hit
from helix.search.query import Query
from helix.search.ranking import search
from helix.text.likeness import overlap, wording

MOST_SIMILAR = 3
SIMILAR_COSINE = 0.72
SIMILAR_OVERLAP = 0.6


def similar_entries(memory: Memory, entry: Entry) -> list[Hit]:
    """By meaning if the model is loaded, else by wording: a store never waits for the model."""
    model = memory.meaning.model(wait=False)
    vector = memory.meaning.embed_entry(model, entry.text)[0] if model else None
    query = Query(entry.text, "hybrid" if model else "or", MOST_SIMILAR + 2, related=False)
    words = wording(entry.text)
    return [
        hit
        for hit in search(memory, query, vector=vector).hits
        if hit.entry.id != entry.id
        and not hit.entry.origin  # a fed or fetched text is not the agent's to correct
        and "superseded" not in hit.boosts
        and (
            (hit.cosine or 0) >= SIMILAR_COSINE
            or overlap(words, wording(hit.entry.text)) >= SIMILAR_OVERLAP
        )
    ][:MOST_SIMILAR]
