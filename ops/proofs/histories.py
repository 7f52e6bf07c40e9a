"""Random histories of three machines and a sync folder, and an audit of what each leaves behind.

Every turn, fix and note has words of its own. At the end, no file may hold one from a forgotten
conversation or a private passage, and every other must still be there, unless it was given up.
"""

import os
import random
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest import mock

from helix.entry.entry import Entry
from helix.entry.kinds import Episode
from helix.store.layout import ERROR_LOG
from ops.proofs.carrier import Carrier
from ops.proofs.machines import Machine
from ops.proofs.talks import Talk, Turn, Words
from pipelines.capture.forgetting import forget_conversation
from pipelines.capture.past import feed_conversations

STEPS = 40
MOST_ROUNDS = 10  # of syncing, at the end
_TALKING = {"talk": 8, "confide": 2, "fork": 3, "rewind": 2, "fix": 2, "note": 2}
_TENDING = {"capture": 6, "init": 2, "edit": 3, "delete": 1, "move": 2, "forget": 3}
_CARRYING = {"sync": 8, "deliver": 6, "compact": 1, "snapshot": 1, "switch": 1}
WEIGHTS = _TALKING | _TENDING | _CARRYING  # of each step, which is a method of `History`


def run_history(seed: int) -> tuple[list[str], Counter[str]]:
    """The faults of one history, and a count of what happened in it."""
    with tempfile.TemporaryDirectory(prefix="helix-faults-") as folder, mock.patch.dict(os.environ):
        os.environ["HELIX_AUTOSTART"] = "0"
        os.environ.pop("CLAUDE_CONFIG_DIR", None)
        history = History(Path(folder).resolve(), random.Random(seed))
        history.live()
        return [f"seed {seed}: {fault}" for fault in history.audit()], history.counts


class History:
    def __init__(self, folder: Path, dice: random.Random) -> None:
        self.counts: Counter[str] = Counter()
        self._dice = dice
        self._words = Words(dice, time.time() - 86_400)
        self._has_start_hooks = dice.random() < 0.7
        self._has_mixed_settings = dice.random() < 0.3
        settings = [not self._has_mixed_settings or dice.random() < 0.5 for _ in range(3)]
        self._machines = [Machine(folder / str(n), is_on) for n, is_on in enumerate(settings)]
        self._carrier = Carrier([machine.folder for machine in self._machines], dice)
        self._forgotten: list[Talk] = []
        self._private: list[str] = []
        self._notes: list[str] = []
        self._fixes: dict[str, Turn] = {}
        self._captured: set[str] = set()  # the words that an entry was seen to hold
        self._handled: set[str] = set()  # the words of the entries that the user has changed
        self._given_up: set[str] = set()  # by a deletion or a rewind
        self._deleted: set[str] = set()  # the words of the entries that the user has deleted
        self._undone: dict[str, Talk] = {}

    def live(self) -> None:
        for step in self._dice.choices(list(WEIGHTS), list(WEIGHTS.values()), k=STEPS):
            (machine := self._dice.choice(self._machines)).enter()
            self.counts[step] += getattr(self, f"_{step}")(machine) is not False

    def audit(self) -> list[str]:
        """Check once the jobs have run and all have synced, and again after `init`."""
        for machine in self._machines:
            # The first run leaves the latest conversation, which may still be under way.
            for job in ("capture", "capture", "traps"):
                machine.run_job(job)
        faults = self._settle() + self._leaks() + self._losses(only_captured=True)
        for machine in self._machines:
            self._init(machine)
        faults += self._settle() + self._leaks() + self._losses(only_captured=False)
        logs = (machine.home / ERROR_LOG for machine in self._machines)
        return faults + [log.read_text() for log in logs if log.exists()]

    # What the user and the machines do. A step that finds nothing to work on gives False.

    def _talk(self, machine: Machine) -> None:
        talk = self._any_talk(machine)
        if talk.turns and self._dice.random() < 0.5:
            talk.correct()
        else:
            talk.work()
        machine.hook(talk, "Stop")

    def _confide(self, machine: Machine) -> None:
        talk = self._any_talk(machine)
        self._private.append(secret := talk.confide())
        machine.hook(talk, "UserPromptSubmit", prompt=f"<private>{secret}</private>")
        machine.hook(talk, "Stop")

    def _fork(self, machine: Machine) -> bool:
        if not (parents := [talk for talk in machine.talks if talk.turns]):
            return False
        machine.talks.append(fork := self._dice.choice(parents).fork(self._dice.random() < 0.5))
        if self._has_start_hooks:
            machine.hook(fork, "SessionStart", source="fork")
        self._dice.choice((fork.work, fork.correct))()
        machine.hook(fork, "Stop")
        return True

    def _rewind(self, machine: Machine) -> bool:
        if not (talks := [talk for talk in machine.talks if talk.turns]):
            return False
        talk = self._dice.choice(talks)
        for turn in talk.rewind(self._dice.randint(1, min(2, len(talk.turns)))):
            self._given_up.update(turn.markers)
            self._undone |= dict.fromkeys(turn.markers, talk)
        return True

    def _fix(self, machine: Machine) -> bool:
        if not machine.talks:
            return False
        talk, word = self._dice.choice(machine.talks), self._words.word()
        run = {"tool_name": "Bash", "tool_input": {"command": f"pytest {word}"}}
        self._fixes[word] = talk.stumble(word)
        machine.hook(talk, "PostToolUseFailure", error=f"KeyError: {word} is unknown", **run)
        machine.hook(talk, "Stop")
        return True

    def _note(self, machine: Machine) -> None:
        self._notes.append(word := self._words.word())
        machine.call("store", text=f"Remember {word}", terse=True)

    def _capture(self, machine: Machine) -> None:
        machine.run_job("capture")
        self._observe(machine)

    def _init(self, machine: Machine) -> None:
        assert not feed_conversations(machine.writer()).problems
        self._observe(machine)

    def _edit(self, machine: Machine) -> bool:
        change = self._dice.choice(({"action": "append", "text": "Yes."}, {"action": "mute"}))
        return bool(self._change(machine, **change))

    def _delete(self, machine: Machine) -> bool:
        if entry := self._change(machine, action="delete"):
            self._given_up |= _words_in(entry)
            self._deleted |= _words_in(entry)
        return bool(entry)

    def _move(self, machine: Machine) -> bool:
        ours = list(machine.reader().view().entries())
        return bool(ours and self._change(machine, ours, action="move", into="global"))

    def _forget(self, machine: Machine) -> bool:
        talks = {talk.session: talk for each in self._machines for talk in each.talks}
        episodes = [e for e in machine.entries() if isinstance(e.kind, Episode)]
        names = [(entry.id, talks[entry.conversation]) for entry in episodes]
        names += [(talk.session.upper(), talk) for talk in machine.talks]
        if not names:
            return False
        name, talk = self._dice.choice(names)
        assert not forget_conversation(machine.writer(), name).failures
        self._forgotten.append(talk)
        return True

    def _sync(self, machine: Machine) -> None:
        is_online = self._dice.random() < 0.6
        self._carrier.carry(machine.folder, share=is_online)
        machine.sync()
        self._carrier.carry(machine.folder, share=is_online)

    def _deliver(self, machine: Machine) -> None:
        self._carrier.carry(machine.folder, share=0.5)

    def _compact(self, machine: Machine) -> None:
        machine.call("topics", action="compact", log=True)

    def _snapshot(self, machine: Machine) -> None:
        machine.run_job("snapshot")

    def _switch(self, machine: Machine) -> bool:
        if self._has_mixed_settings:
            machine.set_episodes(not machine.syncs_episodes)
        return self._has_mixed_settings

    def _any_talk(self, machine: Machine) -> Talk:
        if not machine.talks or self._dice.random() < 0.3:
            machine.talks.append(talk := Talk(self._words, machine.project))
            if self._has_start_hooks:
                machine.hook(talk, "SessionStart", source="startup")
            return talk
        return self._dice.choice(machine.talks)

    def _change(
        self, machine: Machine, among: list[Entry] | None = None, **how: str
    ) -> Entry | None:
        if not (entries := sorted(among or machine.entries(), key=lambda entry: entry.text)):
            return None
        entry = self._dice.choice(entries)
        machine.call("edit", id=entry.id, **how)
        self._handled |= _words_in(entry)
        return entry

    def _observe(self, machine: Machine) -> None:
        self._captured.update(*map(_words_in, machine.entries()))

    # The audit

    def _settle(self) -> list[str]:
        for _ in range(MOST_ROUNDS):
            has_moved, problems = False, []
            for machine in self._machines:
                has_moved |= self._carrier.carry(machine.folder)
                problems += machine.sync()
                has_moved |= self._carrier.carry(machine.folder)
            if not has_moved:
                return problems
        return ["the machines never come to rest"]

    def _is_forgotten(self, talk: Talk) -> bool:
        return any(each in self._forgotten for each in talk.ancestors)

    def _leaks(self) -> list[str]:
        talks = [talk for machine in self._machines for talk in machine.talks]
        banned = [word for talk in filter(self._is_forgotten, talks) for word in talk.markers]
        banned += [word for word, turn in self._fixes.items() if self._is_forgotten(turn.talk)]
        self.counts["forgotten words that had been stored"] += len(self._captured & {*banned})
        every_file = dict(self._carrier.files)
        for machine in self._machines:
            every_file |= machine.files()
        words = [word.encode() for word in banned + self._private]
        lowered = ((path, data.lower()) for path, data in every_file.items())
        return [f"{path} holds {w.decode()}" for path, data in lowered for w in words if w in data]

    def _losses(self, only_captured: bool) -> list[str]:
        held = {each: set[str]().union(*map(_words_in, each.entries())) for each in self._machines}
        faults = []
        for machine in self._machines:
            due = set(self._notes)
            for source in self._machines:
                if source is machine or (source.syncs_episodes and machine.syncs_episodes):
                    due |= self._due(source, only_captured)
            due -= self._given_up
            self.counts["other words that had to stay"] += len(due)
            faults += (f"{machine.home} has lost {word}" for word in sorted(due - held[machine]))
            if not only_captured:
                faults += (f"{word} was undone" for word in self._retracted() & held[machine])
        return faults

    def _due(self, machine: Machine, only_captured: bool) -> set[str]:
        """The requests and the fixes of a machine's conversations that must still be there."""
        due = set()
        for talk in machine.talks:
            gone = [each for each in self._forgotten if each.ancestors[-1] is talk.ancestors[-1]]
            # With no hook to tell, a fork that does not name its parent may be taken for it.
            is_in_doubt = not self._has_start_hooks and any(map(_hides_a_parent, gone))
            if self._is_forgotten(talk) or is_in_doubt:
                continue
            requests = {turn.request for turn in talk.turns if turn.talk is talk and turn.request}
            if gone:  # work that a forgotten fork went on with comes back from the transcript
                requests = set() if only_captured else requests - self._handled
            # No command is recorded after a private passage.
            fixes = {
                word
                for word, turn in self._fixes.items()
                if turn.talk is talk and turn in talk.turns and not talk.is_private
            }
            # A failed command is deleted with the episode of the work that it is part of.
            fixes = {word for word in fixes if _request_of(self._fixes[word]) not in self._deleted}
            due |= requests & self._captured if only_captured else requests | fixes
        return due

    def _retracted(self) -> set[str]:
        """The undone words that no fork still has, and that no entry of the user's may hold."""
        talks = [talk for machine in self._machines for talk in machine.talks]
        forked = {each for talk in talks if talk.parent for each in talk.ancestors}
        spared = forked | {talk for talk in talks if not self._handled.isdisjoint(talk.markers)}
        return {word for word, talk in self._undone.items() if talk not in spared}


def _request_of(turn: Turn) -> str:
    """The marker of the piece of work that a turn goes on with, or "" if there is none."""
    earlier = turn.talk.turns[: turn.talk.turns.index(turn)]
    return next((each.request for each in reversed(earlier) if each.request), "")


def _hides_a_parent(talk: Talk) -> bool:
    return bool(talk.parent) and not talk.names_parent


def _words_in(entry: Entry) -> set[str]:
    return {word for each in entry.text.split() if (word := each.strip("`.,:")).endswith("x")}
