"""How often the prompt hook speaks: on a set's own queries, on other sets', and on small talk."""

import re
from collections import defaultdict
from itertools import chain, count
from statistics import fmean

from helix.index.reader import Reader
from ops.benchmarks.bench import AGENT_NOTES, SETS, Bench
from ops.benchmarks.events import answer_in_process
from ops.benchmarks.transcripts import conversations

# Model-written: what people say to a coding agent that needs no stored note.
_SMALL_TALK = """
thanks, looks good | what is the capital of Australia | ok | yes please | no, the other one
go ahead | continue | sounds good to me | hi there | good morning! | how are you today?
thank you so much, that was really helpful | perfect, ship it | wait a second | never mind
can you try again? | that didn't work | please keep going | I'll be back after lunch
great job | lol | hmm, not sure about that | what do you think? | do it | stop | undo that
tell me a joke | what's the weather like in Lisbon | who won the world cup in 2018
how many ounces are in a pound | translate good night into French | what time is it
write a haiku about autumn | I am tired, let's wrap up | see you tomorrow | have a nice weekend
sorry, my mistake | you are right | I don't understand | could you say that more briefly?
that's it for today | are you still there? | option two please | nice, what's next?
why? | really? | interesting | makes sense | fair enough | whatever you prefer
who are you | what can you do | give me a moment to read this | hold on, my phone is ringing
how tall is Mount Everest | recommend a film for tonight | what is 17 times 23
how long should I boil an egg | happy new year | wow, that was fast | oops, wrong window
looks right to me, carry on | do the same for the rest | summarise what you did | be careful
I changed my mind | leave it as it is | any questions before you start? | take your time
is Pluto a planet | who painted the Mona Lisa | merci beaucoup | danke, das passt | 好的，谢谢
awesome, I love it | that is not what I asked for | one more thing | all good on my side
"""
SMALL_TALK = [prompt.strip() for prompt in re.split(r"[|\n]", _SMALL_TALK.strip())]
_conversations = count()


def injected_ids(reader: Reader, prompt: str) -> list[str]:
    """What the real handler gives for a prompt that opens a conversation."""
    event = {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
    said = answer_in_process(reader, event | {"session_id": f"silence-{next(_conversations)}"})
    return re.findall(r"\\n#([0-9a-z]{8}) ", said)


def run(bench: Bench) -> None:
    print("| Store | The right note | Speaks: own | Foreign | Small talk | Notes each time |")
    print("|---|---|---|---|---|---|")
    for name in (*AGENT_NOTES, *SETS):
        notes, questions = bench.notes(name), bench.questions(name)
        groups, foreign = sorted({note.group for note in notes}), foreign_prompts(bench, name)
        counts: dict[str, list[int]] = defaultdict(list)
        for number, group in enumerate(groups):
            reader, keys = bench.store([note for note in notes if note.group == group])
            for question in (q for q in questions if q.group == group):
                given = {keys[found] for found in injected_ids(reader, question.query)}
                counts["right"].append(len(given.intersection(question.relevant)))
                counts["own"].append(len(given))
            for kind, texts in (("foreign", foreign[number :: len(groups)]), ("small", SMALL_TALK)):
                counts[kind] += (len(injected_ids(reader, text)) for text in texts)
        cells = [f"{fmean(map(bool, each)):.1%} of {len(each)}" for each in counts.values()]
        print(f"| {name} | {' | '.join(cells)} | {fmean(filter(None, counts['own'])):.1f} |")


def foreign_prompts(bench: Bench, name: str) -> list[str]:
    """For agents' notes, other projects' real prompts. For the rest, the other sets' queries."""
    if name in SETS:
        return [q.query for other in SETS if other != name for q in bench.questions(other)]
    turns = (
        turn
        for each in ("entire-cli", "skill-forge")
        for turn in chain(*conversations(bench, each))
    )
    return [turn.text for turn in turns if turn.role == "user"][::4]
