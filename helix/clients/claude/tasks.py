"""The agent's own to-do list, as its calls of `TodoWrite` or the task tools leave it."""

from msgspec import Struct

from helix.clients.claude.rows import ContentBlock
from helix.clients.lines import decoded

_ENDED = ("completed", "deleted")


class _Todo(Struct):
    content: str = ""
    status: str = ""


class _Input(Struct, rename="camel"):
    todos: list[_Todo] = []
    subject: str = ""
    task_id: str = ""
    status: str = ""


class TaskList:
    """The tasks that are open, by the numbers that the client gives them in order."""

    def __init__(self) -> None:
        self.open: dict[str, str] = {}
        self._created = 0

    def take(self, call: ContentBlock) -> None:
        if call.name not in ("TodoWrite", "TaskCreate", "TaskUpdate"):
            return
        given = decoded(call.input, _Input) or _Input()
        if call.name == "TodoWrite":
            waiting = (todo.content for todo in given.todos if todo.status not in _ENDED)
            self.open = {content: content for content in waiting}
        elif call.name == "TaskCreate":
            self._created += 1
            self.open[str(self._created)] = given.subject
        elif given.status in _ENDED:
            self.open.pop(given.task_id, None)
