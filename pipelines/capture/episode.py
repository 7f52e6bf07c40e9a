"""Word a piece of work as an episode: only what was said, masked, and within the limit."""

import os
import re
from collections import Counter

from msgspec import structs

from helix.clients.exchange import Edit, Exchange
from helix.code.source_file import read_source
from helix.entry.kinds import Episode
from helix.entry.masking import PRIVATE, Masking
from helix.limits import EPISODE_CHARACTERS
from helix.store.project import DETACHED, Project
from helix.text.chatter import is_routine, objects, without_own_text
from helix.text.formatting import clip, fitting
from helix.text.secrets import MASK, mask_secrets, well_formed
from pipelines.capture.work import Work

REQUEST_CHARACTERS = 900
SAID_CHARACTERS = 400
STEERING_CHARACTERS = 1_500
FILES_CHARACTERS = 500
MOST_DEFINITIONS = 4  # of one file
MOST_COMMITS = 5
LEAST_ECHO = 4  # a shorter private text would be found in any word
_WORD = re.compile(r"""[^\s=:@/'"`,;()]{7,}[^\s=:@/'"`,;().]""")
_UNCLOSED = re.compile(r"<private>(.*)", re.DOTALL | re.IGNORECASE)


class Composer:
    """Words the episodes of one conversation, where the agent may repeat what was secret."""

    def __init__(self, project: Project, masking: Masking, exchanges: list[Exchange]) -> None:
        self._project = project
        self._masking = masking
        private: set[str] = set()
        # A later reading must begin no later than this, or it would not know what is private.
        self.first_private: int | None = None
        for exchange in exchanges:
            private.update(_private_in(exchange))
            if masking.enabled:
                private.update(_secrets_in(exchange))
            if private and self.first_private is None:
                self.first_private = exchange.offset
        self._private = sorted(private, key=len, reverse=True)

    def episode(self, work: Work, ending: Exchange) -> Episode:
        """The episode of a piece of work, with the conclusion of its `ending`."""
        place = work.exchanges.index(ending) + 1
        request, *steering = _said(work.exchanges[:place])
        afterwards = self._lines(_said(work.exchanges[place:]), STEERING_CHARACTERS // 3)
        commits = dict.fromkeys(commit[:12] for each in work.exchanges for commit in each.commits)
        head = Episode(
            request=self._line(request, REQUEST_CHARACTERS),
            steering=self._lines(steering, STEERING_CHARACTERS),
            afterwards=afterwards,
            edited=self._edited(work),
            branch=self._line(ending.branch, 100) if ending.branch != DETACHED else "",
            commits=tuple(commits)[-MOST_COMMITS:],
        )
        room = EPISODE_CHARACTERS - len(head.text())
        return structs.replace(head, conclusion=_shortened(self.clean(ending.conclusion), room))

    def clean(self, text: str) -> str:
        """Mask a text whole, before it is cut."""
        text = _UNCLOSED.sub(MASK, PRIVATE.sub(MASK, without_own_text(text)))
        for private in self._private:
            text = text.replace(private, MASK)
        return self._masking.text(text, "a conversation").strip()

    def _line(self, text: str, size: int) -> str:
        return _shortened(" ".join(self.clean(text).split()), size)

    def _lines(self, said: list[str], room: int) -> tuple[str, ...]:
        """The latest of the user's messages that fit, since a later one corrects an earlier."""
        telling = (
            text
            for text in reversed(said)
            if not is_routine(text[:SAID_CHARACTERS]) or objects(text)
        )
        lines = filter(None, (self._line(text, SAID_CHARACTERS) for text in telling))
        return tuple(reversed(fitting(lines, room)))

    def _edited(self, work: Work) -> dict[str, tuple[str, ...]]:
        by_path: dict[str, list[Edit]] = {}
        for exchange in work.exchanges:
            for edit in exchange.edits:
                by_path.setdefault(self._relative(edit.path, exchange.folder), []).append(edit)
        edited, room = {}, FILES_CHARACTERS
        for path in sorted(filter(None, by_path), key=lambda path: -len(by_path[path])):
            names = self._definitions(path, by_path[path])
            room -= len(path) + 2 + sum(len(name) + 2 for name in names)
            if room < 0:
                break
            edited[self.clean(path)] = names
        return edited

    def _relative(self, path: str, folder: str) -> str:
        """A path from the root, or "" for a file of no project, such as the agent's plan."""
        if not (path.isprintable() and len(path) < FILES_CHARACTERS):
            return ""
        if not os.path.isabs(name := self._project.relative(os.path.join(folder, path))):
            return name
        # The worktree that it was in may be gone.
        return path.removeprefix(f"{folder}/") if folder and path.startswith(f"{folder}/") else ""

    def _definitions(self, path: str, edits: list[Edit]) -> tuple[str, ...]:
        """The names of a file's definitions that still hold what the edits wrote."""
        written = [edit.written for edit in edits if edit.written.strip()]
        source = read_source(os.path.join(self._project.root, path)) if written else None
        if not source:
            return ()
        names = (name for text in written for name in source.around(text)[1])
        return tuple(dict.fromkeys(names))[:MOST_DEFINITIONS]


def _private_in(exchange: Exchange) -> list[str]:
    """What the user put between `<private>` tags."""
    said = [text for text in (exchange.prompt, *exchange.steering) if "<" in text]
    spans = [span for text in said for span in PRIVATE.findall(text)]
    spans += (span for text in said for span in _UNCLOSED.findall(PRIVATE.sub("", text)))
    return [span for span in map(str.strip, spans) if len(span) >= LEAST_ECHO]


def _secrets_in(exchange: Exchange) -> list[str]:
    """The words of the user's secrets. The agent may repeat one without its telling name."""
    said = well_formed("\n".join(_said([exchange])))
    masked, kinds = mask_secrets(said)
    if not kinds:
        return []
    gone = Counter(_WORD.findall(said)) - Counter(_WORD.findall(masked))
    return [word for word in gone if not (word.isalpha() and word.islower())]


def _said(exchanges: list[Exchange]) -> list[str]:
    return [text for exchange in exchanges for text in (exchange.prompt, *exchange.steering)]


def _shortened(text: str, size: int) -> str:
    """Cut the middle out of a text, as the point stands before or after what was pasted."""
    if len(text) <= size:
        return text
    tail = text[-(size // 3) :].partition(" ")[2]
    return f"{clip(text, size - len(tail) - 1)} {tail}"
