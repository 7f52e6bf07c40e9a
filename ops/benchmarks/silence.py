"""How often the prompt hook speaks: on a set's own queries, on other sets', and on small talk."""

import re
from collections import Counter
from itertools import count

from helix.agent.hooks.dispatch import answer_in_server
from helix.index.memory import Memory
from ops.benchmarks.bench import SETS, Bench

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


def injected_ids(memory: Memory, prompt: str) -> list[str]:
    """What the real handler gives for a prompt that opens a conversation."""
    event = {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
    said = answer_in_server(memory, event | {"session_id": f"silence-{next(_conversations)}"})
    return re.findall(r"\\n#([0-9a-z]{8}) ", said)


def run(bench: Bench) -> None:
    print("The prompt hook speaks on (targets: at least 75%, at most 3%, at most 3%)")
    print(f"{'store':8}{'own queries':>16}{'other sets':>16}{'small talk':>16}{'has answer':>16}")
    for name in SETS:
        notes, questions = bench.notes(name), bench.questions(name)
        groups = sorted({note.group for note in notes})
        foreign = [q.query for other in SETS if other != name for q in bench.questions(other)]
        spoke: Counter[str] = Counter()
        asked: Counter[str] = Counter()
        for number, group in enumerate(groups):
            memory, keys = bench.store([note for note in notes if note.group == group])
            for question in (q for q in questions if q.group == group):
                given = {keys[found] for found in injected_ids(memory, question.query)}
                asked.update(own=1, answer=bool(given))
                spoke.update(own=bool(given), answer=not given.isdisjoint(question.relevant))
            prompts = {"other": foreign[number :: len(groups)], "small": SMALL_TALK}
            for kind, texts in prompts.items():
                asked[kind] += len(texts)
                spoke[kind] += sum(bool(injected_ids(memory, text)) for text in texts)
        kinds = ("own", "other", "small", "answer")
        cells = (f"{spoke[kind] / max(1, asked[kind]):.1%} of {asked[kind]}" for kind in kinds)
        print(f"{name:8}{''.join(f'{cell:>16}' for cell in cells)}")
