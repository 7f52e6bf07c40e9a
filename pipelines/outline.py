"""Choose the points of the largest subjects' briefings, so that a reader need not."""

from collections import Counter

from helix.index import keys
from helix.retrieval.briefing.outlines import INPUTS, OUTLINES, inputs_stamp, outline_of
from helix.retrieval.briefing.page import USUAL, Briefing
from helix.retrieval.briefing.subject import find_subject
from helix.text.categories import CATEGORIES
from pipelines.runtime.job import AFTER_EMBEDDING, Job, Workspace

MOST_TOPICS = 20
LEAST_ENTRIES = 20  # a smaller subject is quickly read


def outline(workspace: Workspace) -> int:
    memory, view = workspace.memory, workspace.view
    stamp, outlines = inputs_stamp(view), {}
    largest = Counter(view.counts(keys.TOPIC)).most_common(MOST_TOPICS)
    for topic in ("", *(name for name, _ in largest)):
        subject = find_subject(memory, topic, None)
        if subject.size >= LEAST_ENTRIES and not workspace.out_of_time():
            outlines[topic] = outline_of(Briefing(memory, subject, CATEGORIES, USUAL).select())
    OUTLINES.publish(view.store, outlines, stamp)
    return 0


JOB = Job(
    "outline",
    outline,
    yields_to=AFTER_EMBEDDING,
    reads=INPUTS,
    writes=(OUTLINES.name,),
    min_interval=30.0,
)
