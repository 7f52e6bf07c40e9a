"""The `brief` tool."""

from helix.agent.tools.arguments import BriefArguments
from helix.agent.tools.reply import BODY_CHARACTERS, Reply
from helix.clock import HOUR
from helix.errors import HelixError
from helix.index import keys
from helix.index.reader import Reader
from helix.limits import CHARACTERS_PER_TOKEN, SESSION_CHARACTERS
from helix.search.briefing.page import Briefing, Size
from helix.search.briefing.subject import find_subject
from helix.search.context.page import assemble
from helix.text.categories import CATEGORIES, named_categories

SHAPES = {  # by `detail` and `compact`
    ("summary", False): Size(lines=13, characters=280, links=2),
    ("summary", True): Size(lines=7, characters=140, links=1),
    ("scan", False): Size(lines=1, characters=160, links=0),
    ("scan", True): Size(lines=1, characters=80, links=0),
    ("full", False): Size(lines=80, characters=600, links=10),
    ("full", True): Size(lines=80, characters=140, links=10),
}


def brief(reader: Reader, arguments: BriefArguments) -> Reply:
    categories = named_categories(arguments.focus)
    room = BODY_CHARACTERS
    if arguments.budget is not None:
        room = min(room, arguments.budget * CHARACTERS_PER_TOKEN)
    if arguments.detail == "context":
        return _context(reader, arguments, room)
    after = reader.now() - round(arguments.since * HOUR) if arguments.since else None
    focus = () if categories == CATEGORIES else categories
    subject = find_subject(reader, arguments.query, after, focus)
    notices = [subject.notice] if subject.notice else []
    if not subject.parts:
        narrowed = arguments.query.strip() or arguments.since
        return Reply("no matches" if narrowed else _nothing(reader), notices=notices)
    briefing = Briefing(reader, subject, categories, SHAPES[arguments.detail, arguments.compact])
    lines = briefing.scan() if arguments.detail == "scan" else briefing.summary()
    is_full = arguments.detail == "full"
    rest = "narrow it with focus or a query" if is_full else "see detail=full, focus or search"
    text, shown = briefing.page(lines, room, rest)
    data = {"count": subject.count(), "categories": [line.title for line in shown]}
    return Reply(text, entries=[line.found for line in shown], data=data, notices=notices)


def _context(reader: Reader, arguments: BriefArguments, room: int) -> Reply:
    if arguments.focus or arguments.since:
        raise HelixError('"focus" and "since" do not go with detail=context; give a query instead')
    if arguments.budget is None:
        room = SESSION_CHARACTERS // (2 if arguments.compact else 1)
    context = assemble(reader, arguments.query, room, by_meaning=True)
    return Reply(context.text or "no matches", entries=context.entries)


def _nothing(reader: Reader) -> str:
    if any(view.frequency(keys.EPISODES) for view in reader.views):
        return "no notes yet; `topics recent` lists what past conversations settled"
    return "nothing is stored yet"
