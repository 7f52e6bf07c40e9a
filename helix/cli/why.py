"""`helix why`: what the hooks injected lately, or how a query's hits were scored."""

from typing import Any

import click
from msgspec import structs

from helix import clock
from helix.cli.options import dir_option, json_option
from helix.cli.output import console, notice, print_json
from helix.clock import DAY
from helix.errors import HelixError
from helix.index.reader import Reader, open_reader
from helix.inject.costs import spending_since
from helix.inject.injection import tokens
from helix.search import render
from helix.search.hits import Hit
from helix.search.query import Query, with_inline_filters
from helix.search.search import search
from helix.store.journal import KEPT_DAYS, Injection, recent_injections
from helix.text.formatting import plural, printable

SCORE_PARTS = ("beside", "boosts", "cosine", "keyword", "neighbours", "newer", "score")


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--limit", type=click.IntRange(1), default=10, help="Most notes to explain.")
@click.option("--summary", is_flag=True, help="Add up what the hooks cost, frames included.")
@click.option(
    "--days", type=click.IntRange(1, KEPT_DAYS), default=KEPT_DAYS, help="The summary's period."
)
@dir_option
@json_option
def why(
    words: tuple[str, ...], limit: int, summary: bool, days: int, folder: str | None, as_json: bool
) -> None:
    """Explain a search, or what the hooks injected.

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
    if as_json:
        totals = {"days": days, "characters": spent.characters, "tokens": tokens(spent.characters)}
        shares = {"hooks": spent.by_hook, "kinds": spent.by_kind, "by_day": spent.by_day}
        print_json({**totals, "conversations": spent.conversations, **shares, "entries": most})
        return
    console.print(
        f"In the last {plural(days, 'day')} the hooks added {spent.characters:,} characters, about "
        f"{plural(tokens(spent.characters), 'token')}, to "
        f"{plural(spent.conversations, 'conversation')}"
    )
    for title, sizes in (("hook", spent.by_hook), ("kind", spent.by_kind)):
        if parts := [f"{name} {tokens(size):,}" for name, size in sizes.most_common()]:
            console.print(f"tokens by {title}: {', '.join(parts)}")
    for entry_id, times in spent.times_given.most_common(limit):
        found = reader.find(entry_id)
        _print(
            render.line(reader, found) if found else f"#{entry_id} (deleted since)",
            f"given {plural(times, 'time')}, {plural(tokens(spent.by_entry[entry_id]), 'token')}",
        )
    if most:
        console.print("`helix edit mute --id ID` keeps one from coming unasked")


def _explain_injections(reader: Reader, limit: int, as_json: bool) -> None:
    recent = recent_injections(reader.home, reader.project)
    injections, earlier = recent[:limit], recent[limit:]
    if as_json:
        print_json({"injections": [_injection_data(each) for each in injections]})
        return
    for each in injections:
        found = reader.find(each.entry_id)
        _print(
            render.line(reader, found) if found else f"#{each.entry_id} (deleted since)",
            f"{clock.age(each.at, reader.now())} · {each.hook} hook · {each.layer} layer · "
            f"{each.reason} · {plural(each.tokens, 'token')}",
        )
    console.print(_cost(injections) if recent else "nothing was injected lately in this project")
    if earlier:
        console.print(f"(and before them {_cost(earlier)}; --limit {len(recent)} shows all)")


def _cost(injections: list[Injection]) -> str:
    total = plural(sum(each.tokens for each in injections), "token")
    return f"{plural(len(injections), 'note')}, {total}"


def _injection_data(injection: Injection) -> dict[str, Any]:
    data = structs.asdict(injection) | {"at": clock.iso(clock.stamp(injection.at))}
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
