"""Tell a text's subject from what people, agents and Helix itself say about any subject."""

import re

from helix.text.languages import has_refusal, is_foreign, opens_with_refusal, terms_without_filler
from helix.text.memo import remembered
from helix.text.prose import word_count
from helix.text.scripts import MARKS
from helix.text.tokenizer import terms

_CHATTER_WORDS = """
actually afternoon agree ahead alright amazing anyway appreciate approve awesome back bad bye
carry cheers commit continue cool correct day evening exactly excellent explain fantastic feel fine
finish first fix get glad go going good goodbye got great guess happy hear hello help hey hi hmm
hold idea job keep know later let lgtm like look lot love make mean mind minute moment morning need
never next nice night nope oh ok okay one oops option perfect plan problem proceed push ready retry
right run say second see seem sense ship sorry sound start step stop sure talk tell thank thanks
thing think thx time today tomorrow try understand undo wait want way welcome wonderful work wow
wrong yeah yep yes
"""
_CHORE_WORDS = """
add amend branch build change check ci code conflict create delete draft everything file fmt format
git lint local main master merge message new open origin pr pull rebase remote request review stage
status suite test update
"""
# Whole words, and no negation among them: "not all tests pass" is news.
_SIGN_OFF_WORDS = """
a added all and applied are change changed changes checks clean complete completed done everything
excellent fix fixed fixes formatting great green here i implementation implemented is let lint
linter linting made me now of pass passed passes passing perfect provide s summary tests the was
what
"""
_SIGN_OFF = frozenset(_SIGN_OFF_WORDS.split())
_CHATTER = frozenset(terms(_CHATTER_WORDS))
_CHORES = frozenset(terms(_CHORE_WORDS))
_RECEIPT = frozenset(terms("committed pushed set succeeds successfully verified"))
_LETTERS = re.compile(rf"(?:[^\W\d]|[{MARKS}])+")
_SHIPPING = re.compile(
    r"\b(?:commit|push|merge[ds]?|rebase|(?:un)?stage|lint|PRs?)\b", re.IGNORECASE | re.ASCII
)
_OBJECTS = re.compile(
    r"(?:no|nope|not|never|don't|do not|stop|wait|hold on|careful|wrong|instead|undo|revert"
    r"|that(?:'s| is) (?:not|wrong))\b(?! (?:worries|problem|mind))",
    re.IGNORECASE,
)
_ASSENTS = re.compile(
    r"(?:yes|yeah|yep|ok|okay|sure|agreed|right|correct|exactly|go|do|sounds|option|the)\b"
    r"(?!.*\b(?:thanks?|thx|bye)\b)",
    re.IGNORECASE,
)
_APPROVES = re.compile(
    r"(?:actually,? )?(?:yes|yeah|yep|ok|okay|sure|agreed|good|great|perfect|nice|cool|thanks|lgtm"
    r"|(?:looks|sounds) good|(?:please )?(?:continue|proceed|go|do (?:it|that))|next|now)\b",
    re.IGNORECASE,
)
_COMPLAINS = re.compile(
    r"\b(?:wrong|incorrect|instead|rather|revert|undo|still|broken?|breaks|won't|I meant"
    r"|(?:that|this|it)(?:'s| is| does| did| was| will)? ?n[o']t)\b",
    re.IGNORECASE,
)
_REVOKES = re.compile(
    r"\b(?:revert|undo|roll(?: \w+)? back|scrap|abandon|start over"
    r"|(?:drop|forget|cancel|not) (?:\w+ ){0,3}plan)\b",
    re.IGNORECASE,
)
_PROGRESS = frozenset(terms("left remaining rest implement apply please whats both phase task"))
OPENING_CHARACTERS = 160  # of a prompt, within which it judges what came before
MOST_BARE_TERMS = 1  # in an approval, such as "yes, on to feature 3"
MOST_SHIPPING_TERMS = 2  # beside the chore's own, such as a branch's name

OPENING = "<helix-notes>"
CLOSING = "</helix-notes>"
RULES_OPENING = "<helix-rules>"
RULES_CLOSING = "</helix-rules>"
# Each form opens with a fixed character, which makes the search several times faster.
_OWN_TEXT = re.compile(
    rf"{OPENING}.*?(?:{CLOSING}|\Z)"  # what a hook injected
    rf"|{RULES_OPENING}.*?(?:{RULES_CLOSING}|\Z)"
    r"|#(?<![^\n]#)[0-9a-z]{8} \S[^\n]*(?:\n  [^\n]*)*",  # an entry as the tools print it
    re.DOTALL,
)


@remembered
def subject_terms(text: str) -> frozenset[str]:
    """A text's terms without those of small talk. A prompt with none asks for no note."""
    return terms_without_filler(text) - _CHATTER


def is_routine(prompt: str) -> bool:
    """Whether a prompt is only small talk, or a chore that follows any work: "commit and push"."""
    allowed = MOST_SHIPPING_TERMS if _SHIPPING.search(prompt) else 0
    return len(_beyond_chores(prompt)) <= allowed


def is_sign_off(sentence: str) -> bool:
    """Whether a sentence could end any work: "All tests pass. Here's a summary:"."""
    if is_foreign(sentence):
        return only_signs_off(sentence)
    return _SIGN_OFF.issuperset(re.findall(r"\w+", sentence.lower()))


def only_signs_off(text: str) -> bool:
    """Whether a text has no word but those of a sign-off or a chore: "Done, all 12 tests pass"."""
    words = (word for word in _LETTERS.findall(text.lower()) if word not in _SIGN_OFF)
    return _beyond_chores(" ".join(words)) <= _RECEIPT


def objects(prompt: str) -> bool:
    """Whether a prompt opens by turning down what the agent has just said or done."""
    if _OBJECTS.match(prompt):
        return True
    opening = prompt[:OPENING_CHARACTERS]
    if opens_with_refusal(opening):
        return is_foreign(opening) or word_count(opening) == 1
    return has_refusal(opening) and is_foreign(opening) and is_routine(opening)


def corrects(prompt: str) -> bool:
    """Whether a prompt turns down what came before, or finds fault with it."""
    return objects(prompt) or bool(_COMPLAINS.search(prompt[:OPENING_CHARACTERS]))


def revokes(prompt: str) -> bool:
    """Whether a prompt takes back what was done or agreed, and does not merely mend it."""
    return bool(_REVOKES.search(prompt[:OPENING_CHARACTERS]))


def approves(prompt: str) -> bool:
    """Whether a prompt accepts what came before, whatever it asks for next."""
    return bool(_APPROVES.match(prompt)) and not corrects(prompt)


def is_bare(prompt: str) -> bool:
    """Whether a prompt only moves the work on, and names no subject: "yes", "what's next?"."""
    if len(prompt) > OPENING_CHARACTERS:
        return False
    terms = subject_terms(prompt) - _PROGRESS
    named = [term for term in terms if len(term) > 1 or not term.isascii()]
    return len(named) <= (MOST_BARE_TERMS if approves(prompt) else 0)


def assents(prompt: str) -> bool:
    """Whether a prompt only accepts what the agent has proposed."""
    return bool(_ASSENTS.match(prompt)) and not subject_terms(prompt)


def without_own_text(text: str) -> str:
    """The text without what Helix's hooks and tools printed into it."""
    return _OWN_TEXT.sub("", text)


def _beyond_chores(text: str) -> frozenset[str]:
    return terms_without_filler(text, chores=True) - _CHATTER - _CHORES
