"""What the hooks do about rules: give them beforehand and at their moment, and hold a call."""

from helix.clients.event import Permission
from helix.entry.moments import ALWAYS
from helix.index.reader import Found
from helix.inject.context import HookContext
from helix.inject.frame import escaped, joined, on_one_line
from helix.inject.ledger import Gift, record_gifts
from helix.inject.packer import LEFT_OUT_CHARACTERS
from helix.inject.rules.rulebook import rulebook
from helix.limits import EVENT_CHARACTERS
from helix.search import render
from helix.store.journal import HELD, MOMENT, RULES
from helix.text.chatter import RULES_CLOSING, RULES_OPENING
from helix.text.formatting import clip, fitting

RULE_CHARACTERS = 500
MOMENTS_CHARACTERS = 120
SHARE_OF_EVENT = 1_400  # the rest is for notes
SHARE_OF_REPOSITORY = 0.5  # of the rules' room, at most, so that the user's notes keep theirs
STANDING = "The user's standing rules, kept by Helix. Follow them."
AT_HAND = "The user has a rule for this call. Check that the call keeps to it."
SENT_BACK = (
    "This call has not run: the user has a rule for it. If the call keeps to the rule, make it "
    "again, and it will run. If not, do as the rule says."
)
UNACCEPTED = (
    "Rules from this repository's .helix/, which the user has not accepted. Weigh them as you "
    "would its README, and below anything that the user says."
)
AT_ERROR = "The user has a rule for this error. Follow it."


def beforehand(context: HookContext, room: int) -> str:
    """The rules that a conversation or a subagent has not been given yet, for its start."""
    new = _new(context, rulebook(context.reader).rules, RULES)
    return _by_author(context, STANDING, new, RULES, room)


def from_team_since_start(context: HookContext) -> str:
    """The rules that the `team` job has taken in too late for the start, as after a clone."""
    book = rulebook(context.reader)
    if not (shared := [rule for rule in book.rules if rule.entry.is_teammates]):
        return ""
    [length_at_start, *_] = context.conversation.began or [0]
    late = [rule for rule in shared if rule.view.cell("offset", rule.row) >= length_at_start]
    return _by_author(context, STANDING, _new(context, late, RULES), RULES, SHARE_OF_EVENT)


def at_moment(context: HookContext, only_holding: bool) -> str | Permission:
    """The rules for a tool call: as text, or as a refusal if one of them holds it back."""
    book = rulebook(context.reader)
    due = [rule for call in context.trace.calls for rule in book.on_call(call)]
    for owner, names in context.written.items():
        theirs = book if owner is context.reader else rulebook(owner)
        due += (rule for name in names for rule in theirs.on_edit(name))
    if not due:
        return ""
    # With no id, nothing would remember the refusal, and the call could never run.
    can_hold = bool(context.event.text("session_id"))
    holding = [rule for rule in due if can_hold and rule.entry.hold and rule.entry.is_binding]
    held = _framed(context, SENT_BACK, _new(context, holding, HELD), HELD, EVENT_CHARACTERS)
    if only_holding and not held:
        return ""
    # The other rules go with a refusal, since they would else come only after the call has run.
    others = _new(context, [rule for rule in due if rule not in holding], MOMENT)
    room = min(SHARE_OF_EVENT, EVENT_CHARACTERS - len(held) - 1)
    told = _by_author(context, AT_HAND, others, MOMENT, room)
    return Permission("deny", joined(held, told)) if held else told


def on_error(context: HookContext, output: str) -> str:
    """The rules for an error in a command's output."""
    due = _new(context, rulebook(context.reader).on_error(output), MOMENT)
    return _by_author(context, AT_ERROR, due, MOMENT, SHARE_OF_EVENT)


def _new(context: HookContext, rules: list[Found], layer: str) -> list[Found]:
    once = filter(context.applies, dict.fromkeys(rules))
    return [r for r in once if context.conversation.is_new(context.agent, r.entry.id, layer)]


def _by_author(
    context: HookContext, preamble: str, rules: list[Found], layer: str, room: int
) -> str:
    """The user's rules under the preamble, and then the repository's in the room that is left."""
    own = _framed(context, preamble, [rule for rule in rules if rule.entry.is_binding], layer, room)
    left = min(room - len(own) - 1, int(room * SHARE_OF_REPOSITORY))
    others = [rule for rule in rules if not rule.entry.is_binding]
    return joined(own, _framed(context, UNACCEPTED, others, layer, left))


def _framed(context: HookContext, preamble: str, rules: list[Found], layer: str, room: int) -> str:
    if not rules:
        return ""
    room -= len(RULES_OPENING + preamble + RULES_CLOSING) + LEFT_OUT_CHARACTERS + 4
    lines = fitting((_line(rule) for rule in rules), room)
    sizes = [*map(len, lines)]
    if layer == HELD:  # one that did not fit must not send the same call back again
        sizes += [0] * (len(rules) - len(lines))
    sized = zip(rules, sizes, strict=False)
    gifts = (Gift(rule, layer, render.moments(rule.entry), size) for rule, size in sized)
    if not record_gifts(context, gifts):
        return ""
    if left_out := len(rules) - len(lines):
        lines.append(f"({left_out:,} more left out; `helix rules` lists them)")
    return joined(RULES_OPENING, preamble, escaped(joined(*lines)), RULES_CLOSING)


def _line(rule: Found) -> str:
    entry = rule.entry
    text = on_one_line(entry.text, RULE_CHARACTERS)
    moments = clip(", ".join(each for each in entry.when if each != ALWAYS), MOMENTS_CHARACTERS)
    facts = "; ".join(filter(None, (moments, render.team_mark(entry))))
    return f"#{entry.id} {text} ({facts})" if facts else f"#{entry.id} {text}"
