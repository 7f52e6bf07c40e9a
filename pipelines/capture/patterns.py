"""Group the times that a command failed into patterns: the same mistake, made again."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from helix.entry.history import joined
from helix.entry.ids import id_for, mistake_id
from helix.index.forgotten import Forgotten
from helix.index.sightings import MISTAKES, Mistake, Remedy
from helix.inject.failures.runs import parse_run
from helix.inject.failures.setup import lacks_environment
from helix.store.home import Home, Store

STUBBORN = 3  # conversations


class Pattern(Struct, frozen=True):
    """One mistake, with every time that it was seen."""

    signatures: tuple[str, ...]  # each leads to its lesson
    seen: list[Mistake]  # the earliest first
    is_global: bool = False

    @property
    def ids(self) -> list[str]:
        return [mistake_id(signature, self.is_global) for signature in self.signatures]

    @property
    def best(self) -> Mistake:
        """The time that is best quoted. It has a cure if any has, and is the most typical."""
        errors = Counter(each.signature for each in self.seen)
        cures = Counter(each.cure for each in self.seen)
        commands = Counter(each.command for each in self.seen)

        def worth(each: Mistake) -> tuple[float, ...]:
            typical = errors[each.signature], cures[each.cure], -len(each.cure)
            return bool(each.cure), *typical, commands[each.command], each.at

        return max(self.seen, key=worth)


def mistakes_of(store: Store, forgotten: Forgotten) -> list[Mistake]:
    """A store's mistakes that the user has not taken away, the earliest first."""
    every = MISTAKES.open(store).all().values()
    return _in_order([each for each in every if each.stands(forgotten)])


def patterns_in(seen: list[Mistake]) -> Iterator[Pattern]:
    """Group mistakes by their error. Errors that one preparation cures are one mistake."""
    by_error: dict[str, list[Mistake]] = defaultdict(list)
    for mistake in seen:
        by_error[mistake.signature].append(mistake)
    by_cure: dict[str, list[Mistake]] = defaultdict(list)
    for signature, alike in by_error.items():
        best, remedies = Pattern((), alike).best, Counter(each.remedy for each in alike)
        if remedies[Remedy.EDIT] > remedies[Remedy.PREPARATION] + remedies[Remedy.CORRECTION]:
            continue  # the code was at fault
        if not (best.cure or best.advice or _is_worth_a_warning(best, len(alike))):
            continue
        by_cure[_key_of(best.cure) if best.remedy is Remedy.PREPARATION else signature] += alike
    for key, alike in by_cure.items():
        in_order = _in_order(alike)
        yield Pattern(joined((each.signature for each in in_order), [key]), in_order)


def patterns_of_machine(home: Home, seen: list[Mistake], forgotten: Forgotten) -> Iterator[Pattern]:
    """Those of one project's mistakes that another has shown too, with the very same advice."""
    general = {each.advice for each in seen if each.advice}
    by_advice: dict[str, dict[str, list[Mistake]]] = defaultdict(lambda: defaultdict(list))
    for store in home.store_folders()[1:] if general else ():
        for mistake in mistakes_of(store, forgotten):
            if mistake.advice in general:
                by_advice[mistake.advice][store.path].append(mistake)
    for by_store in by_advice.values():
        if len(by_store) > 1:
            alike = _in_order([mistake for each in by_store.values() for mistake in each])
            yield Pattern(joined(each.signature for each in alike), alike, is_global=True)


def _is_worth_a_warning(mistake: Mistake, times: int) -> bool:
    """Whether to tell of a mistake with no cure. Most were passing states of the checkout."""
    is_lasting = times >= STUBBORN or lacks_environment(mistake.error)
    return is_lasting and parse_run(mistake.command) is not None


def _key_of(preparation: str) -> str:
    """A preparation by its plain words, so that a build is one whichever package it is for."""
    return id_for("cure", *(word for word in preparation.split() if word[0].isalpha()))


def _in_order(mistakes: list[Mistake]) -> list[Mistake]:
    return sorted(mistakes, key=lambda each: (each.at, each.conversation, each.signature))
