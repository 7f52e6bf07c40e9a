"""One spelling for each topic and tag."""

import os
import unicodedata

DEFAULT_TOPIC = "general"

# Names that only look plural.
_SINGULAR_WORDS = """alias atlas bias canvas cors devops express https jenkins kubernetes macos news
nextjs nodejs pandas postgres rails series windows"""
_SINGULAR = frozenset(_SINGULAR_WORDS.split())


def topic_name(text: str) -> str:
    """A topic's one spelling, which may be empty: `Shop / Order API` is `shop/order-api`."""
    return "/".join(filter(None, map(_hyphenated, text.split("/"))))


def topic_for_source(path: str) -> str:
    """The topic named after a file's folder in the project."""
    folder = "" if os.path.isabs(path) else os.path.dirname(path)
    return topic_name(folder) or DEFAULT_TOPIC


def tag_name(text: str) -> str:
    """A tag's one spelling: in lower case, hyphenated and singular."""
    tag = _hyphenated(text, also="+#./:").strip("#").removesuffix(".")
    if text.strip().lower() in ("c#", "f#"):
        return f"{tag}#"
    if len(tag) <= 3 or tag in _SINGULAR or not tag.replace("-", "").isalpha():
        return tag
    if tag.endswith("ies") and not tag.endswith(("cookies", "movies", "zombies")):
        return tag[:-3] + "y"
    if tag.endswith(("sses", "xes", "shes", "tches", "nches", "rches", "statuses", "aliases")):
        return tag[:-2]
    if tag.endswith(("ss", "us", "is", "ics")) and tag not in ("apis", "metrics", "topics"):
        return tag
    return tag.removesuffix("s")


def tag_names(tags: tuple[str, ...]) -> tuple[str, ...]:
    names = (tag_name(part) for tag in tags for part in tag.split(","))
    return tuple(dict.fromkeys(filter(None, names)))


def _hyphenated(text: str, also: str = "+") -> str:
    letters = unicodedata.normalize("NFC", text).lower()
    kept = (
        c if c.isalnum() or c in also or unicodedata.category(c)[0] == "M" else " " for c in letters
    )
    return "-".join("".join(kept).split())
