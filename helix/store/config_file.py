"""Show and change single settings. The rest of `config.toml` stays as the user wrote it."""

import os
import tomllib
from collections.abc import MutableMapping
from operator import attrgetter
from typing import Any

import msgspec
import tomlkit
from msgspec import inspect
from tomlkit.exceptions import TOMLKitError

from helix.errors import HelixError
from helix.store import files
from helix.store.config import PROJECT_SECTIONS, check_key, config_keys, load_config, parse_config
from helix.store.home import Home, Store
from helix.store.layout import CONFIG, CONFIG_LOCK
from helix.store.lock import hold
from helix.store.switches import note_switches
from helix.text.formatting import BOOLEANS
from helix.text.secrets import mask_secrets, quoted

TIMEOUT_SECONDS = 5.0


def setting_values(
    home: Home, key: str | None = None, store: Store | None = None
) -> dict[str, Any]:
    """Every setting, or those of a section, or one. Keys and passwords are masked."""
    config = load_config(home, store)
    values = {name: _shown(attrgetter(name)(config)) for name, _ in config_keys()}
    values["llm.api_key"] = config.llm.api_key and "[set]"
    if not key:
        return values
    if section := {name: value for name, value in values.items() if name.startswith(f"{key}.")}:
        return section
    name, member = _split(key)
    return {key: values[name].get(member, "") if member else values[name]}


def is_set(home: Home, key: str) -> bool:
    """Whether the home's file names a key, even if only with its default."""
    section, _, name = key.partition(".")
    return name in _document(home.file(CONFIG)).get(section, {})


def change_setting(
    home: Home, key: str, text: str | None, store: Store | None = None
) -> dict[str, Any]:
    """Set a key, or with no text remove it. The file's other keys may be wrong, and stay so."""
    if store and text is not None and _split(key)[0].partition(".")[0] not in PROJECT_SECTIONS:
        raise HelixError(
            f"{key} holds for all projects; one can set only {' and '.join(PROJECT_SECTIONS)}"
        )
    path = os.path.realpath(
        (store or home).file(CONFIG)
    )  # it may be a link into the user's dotfiles
    with hold(home.file(CONFIG_LOCK), TIMEOUT_SECONDS):
        document = _document(path)
        # A misspelt key can be removed although it is no setting.
        if not (text is None and _remove(document, key.split(".", 2))):
            name, member = _split(key)
            if text is not None:
                _put(document, key.split(".", 2), _value(name, member, text))
        note_switches(home, store)  # an edit by hand, before its time is lost
        files.replace(path, [document.as_string().encode()], durable=True)
        note_switches(home, store)
    try:
        is_setting = text is not None or key in dict(config_keys())
        return setting_values(home, key if is_setting else None, store)
    except HelixError as error:
        raise HelixError(f"{key} is changed, but {error}") from None


def _split(key: str) -> tuple[str, str]:
    """A setting's name and, for one that is a table, the member that the key names."""
    section, _, rest = key.partition(".")
    name, _, member = rest.partition(".")
    if member and isinstance(_type(f"{section}.{name}"), inspect.DictType):
        return f"{section}.{name}", member
    check_key(key)
    return key, ""


def _type(name: str) -> inspect.Type:
    check_key(name)
    info = inspect.type_info(dict(config_keys())[name].type)
    return info.type if isinstance(info, inspect.Metadata) else info


def _value(name: str, member: str, text: str) -> Any:
    """What the text means for this setting, checked as the file will be when it is read."""
    section, field = name.split(".")
    try:
        value = text if member else _natural(_type(name), text)
        parse_config(tomlkit.dumps({section: {field: {member: value} if member else value}}))
    except (HelixError, ValueError, KeyError, RecursionError):
        raise HelixError(f"{name} cannot be {quoted(text)}; give {expected(name)}") from None
    return value


def expected(name: str) -> str:
    match _type(name):
        case inspect.LiteralType(values=values):
            return f"one of {', '.join(map(str, values))}"
        case inspect.VarTupleType(item_type=inspect.LiteralType(values=values)):
            return f"a list of {', '.join(map(str, values))}"
        case inspect.VarTupleType():
            return "a list"
        case inspect.DictType():
            return f"a table, or {name}.NAME and a value"
        case inspect.BoolType():
            return "true or false"
        case inspect.FloatType() | inspect.IntType():
            return "a number above 0"
    return "text"


def _natural(kind: inspect.Type, text: str) -> Any:
    text.encode()  # refuses bytes that were not UTF-8
    if isinstance(kind, inspect.BoolType):
        return BOOLEANS[text.strip().lower()]
    if isinstance(kind, inspect.StrType | inspect.LiteralType):
        return text
    if isinstance(kind, inspect.VarTupleType) and not text.lstrip().startswith("["):
        return [word for part in text.split(",") if (word := part.strip())]
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return tomllib.loads(f"value = {text}")["value"]


def _document(path: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(files.read_or_empty(path).decode("utf-8-sig"))
    except (TOMLKitError, UnicodeDecodeError, RecursionError) as error:
        raise HelixError(f"{path} is not TOML: {error}; mend it in an editor") from None


def _put(table: MutableMapping[str, Any], names: list[str], value: Any) -> None:
    for name in names[:-1]:
        if not isinstance(table.get(name), MutableMapping):
            table[name] = {}
        table = table[name]
    table[names[-1]] = value


def _remove(table: Any, names: list[str]) -> bool:
    if not (isinstance(table, MutableMapping) and names[0] in table):
        return False
    if names[1:]:
        return _remove(table[names[0]], names[1:])
    del table[names[0]]
    return True


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _shown(member) for name, member in value.items()}
    return mask_secrets(value)[0] if isinstance(value, str) else value
