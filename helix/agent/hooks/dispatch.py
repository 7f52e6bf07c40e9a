"""Send an event to its handler. Whatever goes wrong is logged, and the answer is then silence."""

import os
from collections.abc import Callable, Mapping
from functools import cache, partial
from pkgutil import resolve_name
from typing import Any

from msgspec import Struct, structs

from helix.agent.hooks.relocation import OpenProjects
from helix.agent.hooks.session import arrival
from helix.clients import NAMES, client_named
from helix.clients.client import Client
from helix.clients.event import Event, Permission, parse_event
from helix.errors import HelixError
from helix.hook_client import LARGEST_EVENT
from helix.hook_list import ALL_HOOKS, HOOKS, HOOKS_BY_EVENT, TRANSCRIPT, Hook
from helix.index.reader import OpenProject, Reader
from helix.inject.context import HookContext
from helix.inject.costs import receipt
from helix.inject.episodes.transcript import point_to_transcript
from helix.inject.errorlog import log_error, split_command
from helix.inject.frame import characters_in, joined
from helix.limits import EVENT_CHARACTERS, MIB
from helix.store import files
from helix.store.home import Home
from helix.store.hook_runs import record_run
from helix.store.layout import CONFIG
from helix.store.project import current_folder, find_project

Handler = Callable[[HookContext], str | Permission]


@cache
def handler_of(hook: str) -> Handler:
    """A hook's handler. It is imported on first use, since a process answers only one."""
    handle: Handler = resolve_name(f"{__package__}.{hook.replace('-', '_')}:handle")
    return handle


class Request(Struct, frozen=True):
    """An event, with the client that sent it and the hook that is to answer."""

    client: Client
    hook: Hook
    event: Event
    left: OpenProject | None = None  # the project that the conversation has just come from

    @property
    def main_folder(self) -> str:
        """Where the main agent works, if the event tells. Its tool calls do not."""
        return "" if self.event.text("agent_id") else self.event.text("cwd")


def request_to_tool(home: Home, fields: Mapping[str, Any]) -> Request | None:
    """What a call of the server's `hook` tool asks for. The event's name chooses the hook."""
    event = Event(fields)
    name = event.text("hook_event_name")
    if name not in HOOKS_BY_EVENT:
        log_error(home, "hook", HelixError(f'no hook answers the event "{name[:40]}"'))
        return None
    return Request(client_named(NAMES[0]), HOOKS_BY_EVENT[name], event)


def answer_alone(words: list[str], agent: str, data: bytes) -> bytes:
    """What a `helix hook` process says when no server has answered for it."""
    name, folder = split_command(words)
    if not name:
        raise HelixError(f"the type must be one of {', '.join(HOOKS)}")
    if agent not in ("", *NAMES):
        raise HelixError(f"the agent must be one of {', '.join(NAMES)}")
    event = _event(data)
    start = os.environ.get("CLAUDE_PROJECT_DIR") or event.text("cwd")
    home = Home(folder)
    projects = OpenProjects(home, current_folder(start), partial(OpenProject, home, fail_fast=True))
    request = Request(client_named(agent or NAMES[0]), HOOKS[name], event)
    return answer_where_it_is(projects, request)[0].encode(errors="replace")


def request_over_socket(opened: OpenProject, header: list[str], data: bytes) -> Request | None:
    """What a `helix hook` process asks of the server. None if unsound, or begun elsewhere."""
    try:
        called, project_dir, folder = header
        event = _event(data)
        name, _, agent = called.partition(" ")
        project = find_project(project_dir or event.text("cwd") or folder)
        is_ours = (
            name in HOOKS
            and agent in ("", *NAMES)
            and project == opened.reader(catch_up=False).project
        )
    except (HelixError, OSError, ValueError):
        return None
    return Request(client_named(agent or NAMES[0]), HOOKS[name], event) if is_ours else None


def answer_where_it_is(projects: OpenProjects, request: Request) -> tuple[str, str]:
    """The reply of the project that the conversation is in now, and that project's folder."""
    if request.event.text("session_id"):  # an event that was typed by hand has none
        record_run(projects.home, request.client.name, request.hook.name)
    can_introduce = request.hook.name in ("session", "prompt")
    try:
        found = projects.follow(request.client, request.event, can_introduce)
        if request.hook.name == "prompt" and found.introduced != found.folder:
            request = structs.replace(request, left=projects.at(found.introduced))
        opened = projects.at(found.folder)
    except Exception as error:  # noqa: BLE001 - a hook must never break the agent
        log_error(projects.home, request.hook.name, error)
        return "", ""
    return answer(opened, request), found.folder


def answer(opened: OpenProject, request: Request) -> str:
    """Run the hooks that an event calls for, and return the reply in the client's form."""
    client, hook, event = request.client, request.hook, request.event
    try:
        reader = opened.reader().at(event.text("cwd"))
        disabled = _disabled(reader)
        steps = [] if ALL_HOOKS in disabled else client.steps(hook, event)
        if steps and request.left:  # the client starts no new conversation there
            steps.append((HOOKS["session"], arrival(event, request.left.reader())))
        texts: list[str] = []
        receipts: list[str] = []
        for step, translated in steps:
            if step.name in disabled:
                continue
            room = EVENT_CHARACTERS - characters_in(texts)
            said, shown = _step(HookContext(reader, step.name, translated, client, room), step)
            if isinstance(said, Permission):
                return client.reply(hook, said, shown)
            texts += filter(None, [said])
            receipts.append(shown)
        return client.reply(hook, joined(*texts), joined(*receipts))
    except Exception as error:  # noqa: BLE001 - a hook must never break the agent
        log_error(opened.home, hook.name, error)
        return ""


def _step(context: HookContext, hook: Hook) -> tuple[str | Permission, str]:
    """What the handler says, and the line for the user."""
    if TRANSCRIPT in hook.reads:
        point_to_transcript(context)
    said = handler_of(hook.name)(context)
    # The model reads a decision's reason only if the call is denied.
    if isinstance(said, Permission):
        text = said.reason if said.decision == "deny" else ""
    else:
        text = said
    return said, receipt(context, text) if hook.answer != "decision" else ""


def _disabled(reader: Reader) -> tuple[str, ...]:
    """The hooks that are turned off. Wrong settings are an error only if they may name some."""
    try:
        return reader.config.hooks.disabled
    except HelixError:
        places = (reader.home, reader.view().store)
        if any(b"disabled" in files.read_or_empty(place.file(CONFIG)) for place in places):
            raise
        return ()  # a wrong setting of another kind is no reason for silence


def _event(data: bytes) -> Event:
    if len(data) > LARGEST_EVENT:
        raise HelixError(f"the event is larger than {LARGEST_EVENT // MIB} MiB")
    return parse_event(data.decode(errors="replace"))
