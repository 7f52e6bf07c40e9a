"""Tell two facts that are worded alike from two versions of one fact."""

from helix.code.packages import package_of
from helix.index.stores import Found
from helix.text.comparison import differ_in_subject

COMPARED_CHARACTERS = 600


def about_different_things(one: Found, other: Found) -> bool:
    """For entries that were found alike: whether their files, packages or subjects differ."""
    if len({one.place.file, other.place.file} - {""}) > 1 or in_different_packages(one, other):
        return True
    return differ_in_subject(*(each.entry.text[:COMPARED_CHARACTERS] for each in (one, other)))


def in_different_packages(one: Found, other: Found) -> bool:
    places = [each.place.file or each.entry.topic for each in (one, other)]
    if one.view is not other.view or places[0] == places[1]:
        return False
    root = one.view.store.root()
    return len({package_of(root, place) for place in places} - {""}) > 1
