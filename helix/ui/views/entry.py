"""The open entry, with its relations and its earlier texts."""

from helix import clock
from helix.agent.tools.reply import describe
from helix.agent.tools.targets import checked_id
from helix.entry.kinds import Episode
from helix.index import keys
from helix.index.reader import Found, Reader
from helix.search import render
from helix.search.spiral.summaries import summary_of
from helix.ui.cards import card, editable_card
from helix.ui.questions import Json, Question, paged
from helix.ui.states import last_known


def entry(reader: Reader, question: Question) -> Json:
    """An entry in full. A deleted one is shown too, to be restored."""
    if (found := last_known(reader, checked_id(question.id))) is None:
        return {"is_erased": True}
    usage = found.view.derived.usage(found.entry.id)
    summary = summary_of(found.view, found.entry.id)
    kind = found.entry.kind
    return {
        **describe(reader, found),
        **editable_card(reader, found),
        "deleted": reader.find(found.entry.id) is None,
        "current": reader.current(found).entry.id,
        "can_move": len(reader.views) > 1,
        "uses": usage.uses if usage else 0,
        "last_use": clock.age(usage.since, reader.now()) if usage else "",
        "conversation": found.entry.conversation,
        "conclusion": render.point_of(kind) if isinstance(kind, Episode) else "",
        "summary": summary and summary.render(),
    }


def relations(reader: Reader, question: Question) -> Json:
    found = last_known(reader, checked_id(question.id))
    kinds = relations_of(reader, found) if found else {}
    others = list(filter(None, map(reader.find, kinds)))
    return paged(others, question, lambda each: card(reader, each) | {"as": kinds[each.entry.id]})


def history(reader: Reader, question: Question) -> Json:
    """The other texts that an entry has had, the latest first."""
    texts: dict[str, Json] = {}
    if found := last_known(reader, checked_id(question.id)):
        for old in found.view.entries(reversed(found.view.versions(found.entry.id))):
            shown = {"id": old.revision, "written": clock.iso(old.written), "text": old.text}
            texts.setdefault(old.text, shown)
        texts.pop(found.entry.text, None)
    return paged(list(texts.values()), question, dict)


def relations_of(reader: Reader, found: Found) -> dict[str, str]:
    """By id, how each other entry bears on this one."""
    entry = found.entry
    summary = summary_of(found.view, entry.id)
    kinds = dict.fromkeys(summary.originals if summary else (), "in the same summary")
    kinds |= {other: kind for kind, other in found.view.related(entry.id)}
    kinds |= {each.entry.id: "linked from" for each in reader.labelled(keys.LINKS_TO + entry.id)}
    kinds |= dict.fromkeys(entry.linked_ids, "links to")
    kinds |= dict.fromkeys(entry.supersedes, "supersedes")
    if successor := reader.successor(entry.id):
        kinds[successor.entry.id] = "superseded by"
    kinds.pop(entry.id, None)
    return dict(reversed(kinds.items()))  # the most binding first
