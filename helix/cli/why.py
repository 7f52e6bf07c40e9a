"""`helix why`: what the hooks gave and turned down lately, or how a query's hits were scored."""

from typing import Any

import click
from msgspec import structs

from helix import clock
from helix.cli.options import dir_option, json_option
from helix.cli.output import console, notice, print_json
from helix.clock import DAY
from helix.errors import HelixError
from helix.index.reader import Reader, open_reader
from helix.inject.costs import spending_since, writers_bill
from helix.inject.frame import tokens
from helix.inject.gate import THRESHOLD, WEIGHTS
from helix.inject.ledger import Decision, recent_decisions
from helix.search import render
from helix.search.hits import Hit
from helix.search.query import Query, with_inline_filters
from helix.search.search import search
from helix.store.journal import KEPT_DAYS, REFUSED, SHOWN
from helix.text.formatting import plural, printable

SCORE_PARTS = ("beside", "boosts", "cosine", "keyword", "neighbours", "newer", "score")


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--limit", type=click.IntRange(1), default=10, help="Most notes to explain.")
@click.option("--summary", is_flag=True, help="Add up what the hooks and the writer cost.")
@click.option(
    "--days", type=click.IntRange(1, KEPT_DAYS), default=KEPT_DAYS, help="The summary's period."
)
@dir_option
@json_option
def why(
    words: tuple[str, ...], limit: int, summary: bool, days: int, folder: str | None, as_json: bool
) -> None:
    """Explain a search, or what the hooks gave and turned down.

    With a QUERY, shows the parts of each hit's score.
    """
    reader = open_reader(folder)
    if summary:
        if words:
            raise HelixError("--summary takes no query; give one or the other")
        _summarise(reader, days, limit, as_json)
    elif text := " ".join(words).strip():
        _explain_search(reader, Query(text, limit=limit), as_json)
    else:
        _explain_injections(reader, limit, as_json)


def _summarise(reader: Reader, days: int, limit: int, as_json: bool) -> None:
    spent = spending_since(reader.home, reader.project, reader.now() - days * DAY)
    most = [
        {"id": entry_id, "times": times, "characters": spent.by_entry[entry_id]}
        for entry_id, times in spent.times_given.most_common(limit)
    ]
    writer = writers_bill(reader, reader.now() - (days - 1) * DAY, reader.view().store)
    if as_json:
        totals = {"days": days, "characters": spent.characters, "tokens": tokens(spent.characters)}
        shares = {"hooks": spent.by_hook, "kinds": spent.by_kind, "by_day": spent.by_day}
        more = {"entries": most, "writer": structs.asdict(writer.bill) | {"today": writer.today}}
        print_json({**totals, "conversations": spent.conversations, **shares, **more})
        return
    console.print(
        f"In the last {plural(days, 'day')} the hooks added {spent.characters:,} characters, about "
        f"{plural(tokens(spent.characters), 'token')}, to "
        f"{plural(spent.conversations, 'conversation')}"
    )
    for title, sizes in (("hook", spent.by_hook), ("kind", spent.by_kind)):
        if parts := [f"{name} {tokens(size):,}" for name, size in sizes.most_common()]:
            console.print(f"tokens by {title}: {', '.join(parts)}")
    if writer.line:
        console.print(writer.line)
    for entry_id, times in spent.times_given.most_common(limit):
        found = reader.find(entry_id)
        _print(
            render.line(reader, found) if found else f"#{entry_id} (deleted since)",
            f"given {plural(times, 'time')}, {plural(tokens(spent.by_entry[entry_id]), 'token')}",
        )
    if most:
        console.print("`helix edit mute --id ID` keeps one from coming unasked")


def _explain_injections(reader: Reader, limit: int, as_json: bool) -> None:
    recent = recent_decisions(reader.home, reader.project, SHOWN)
    given, earlier = recent[:limit], recent[limit:]
    refused = _nearest_misses(reader)[:limit]
    if as_json:
        listed = {"injections": given, "turned_down": refused}
        data = {name: list(map(_decision_data, each)) for name, each in listed.items()}
        print_json({**data, "threshold": THRESHOLD})
        return
    for each in given:
        _print_decision(reader, each)
    console.print(_cost(given) if recent else "nothing was injected lately in this project")
    if earlier:
        console.print(f"(and before them {_cost(earlier)}; --limit {len(recent)} shows all)")
    if refused:
        console.print(f"\nTurned down, since an entry needs a score of {THRESHOLD}:")
    for each in refused:
        _print_decision(reader, each)


def _nearest_misses(reader: Reader) -> list[Decision]:
    """Each entry that was turned down lately, by its best try, the best first."""
    refused = recent_decisions(reader.home, reader.project, REFUSED)
    best: dict[str, Decision] = {}
    for each in sorted(refused, key=lambda each: -(each.score or 0)):
        best.setdefault(each.entry_id, each)
    return list(best.values())


def _print_decision(reader: Reader, decision: Decision) -> None:
    found = reader.find(decision.entry_id)
    age = clock.age(decision.at, reader.now())
    facts = [age, f"{decision.hook} hook", f"{decision.layer} layer", decision.reason]
    facts += [plural(decision.tokens, "token")] if decision.tokens else []
    if found and found.entry.modified > clock.stamp(decision.at):
        facts.append("reworded since")
    _print(
        render.line(reader, found) if found else f"#{decision.entry_id} (deleted since)",
        " · ".join(facts),
    )
    if decision.score is not None:
        parts = {name: WEIGHTS.get(name, 0) * value for name, value in decision.features.items()}
        terms = ", ".join(f"{name} {part:+.2f}" for name, part in parts.items() if round(part, 2))
        console.print(printable(f"  score {decision.score:.2f}: {terms}"), style="dim")


def _cost(given: list[Decision]) -> str:
    total = plural(sum(each.tokens for each in given), "token")
    return f"{plural(len(given), 'entry')}, {total}"


def _decision_data(decision: Decision) -> dict[str, Any]:
    data = structs.asdict(decision) | {"at": clock.iso(clock.stamp(decision.at))}
    return {"id": data.pop("entry_id"), **data}


def _explain_search(reader: Reader, query: Query, as_json: bool) -> None:
    results = search(reader, with_inline_filters(query, reader.project))
    if as_json:
        hits = [_hit_data(hit) for hit in results.hits]
        print_json(
            {"keyword_weight": results.keyword_weight, "hits": hits, "notice": results.notice}
        )
        return
    if results.notice:
        notice(results.notice)
    for hit in results.hits:
        _print(render.line(reader, hit), _score_line(hit))
    weight = results.keyword_weight
    weights = f"keywords weigh {weight:.2f} in this query, and meaning {1 - weight:.2f}"
    console.print(weights if results.hits else "no matches")


def _hit_data(hit: Hit) -> dict[str, Any]:
    parts = {name: getattr(hit, name) for name in SCORE_PARTS}
    return {"id": hit.entry.id, "topic": hit.entry.topic, "relevance": _relevance(hit), **parts}


def _relevance(hit: Hit) -> float:
    relevance = hit.score
    for factor in hit.boosts.values():
        relevance /= factor
    return relevance


def _score_line(hit: Hit) -> str:
    if hit.beside:
        return f"not scored: it is related to #{hit.beside}"
    cosine = "no vector" if hit.cosine is None else f"cosine {hit.cosine:.2f}"
    parts = [f"keyword {hit.keyword:.2f}", cosine]
    parts += [f"neighbours {hit.neighbours:.2f}"] if hit.neighbours else []
    boosts = "".join(f" × {name} {factor:.3f}" for name, factor in hit.boosts.items())
    older = f"; kept below the newer #{hit.newer}" if hit.newer else ""
    relevance = f"relevance {_relevance(hit):.3f} ({', '.join(parts)})"
    return f"score {hit.score:.3f} = {relevance}{boosts}{older}"


def _print(entry: str, explanation: str) -> None:
    console.print(printable(entry))
    console.print(f"  {printable(explanation)}", style="dim")
