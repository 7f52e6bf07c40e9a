"""Name the stores that have lost their project, or may be this one's."""

from collections.abc import Iterator

from helix.doctor.diagnosis import Diagnosis, ok, remark
from helix.index.claims import claims_on_others
from helix.index.reader import Reader
from helix.store.ownership import Claim


def check_projects(reader: Reader) -> Iterator[Diagnosis]:
    claims = claims_on_others(reader)
    if not claims:
        yield ok("every store's project is in its place")
    for store, claim in claims.items():
        root, command = store.roots()[0], f"`helix doctor --relink {store.name}`"
        if claim is Claim.NONE:
            yield remark(
                f"{root} is gone, and its entries are still in {store.path}",
                f"if it moved, run {command} in its new place",
            )
        elif claim is Claim.DOUBTFUL:
            yield remark(f"{root} seems to have moved here, without its entries", command)
        else:
            yield remark(f"this repository has further entries in {store.path}", command)
