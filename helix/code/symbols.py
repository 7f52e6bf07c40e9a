"""Find the names that a source file defines, a line at a time.

This runs on the hook path, where a parser or even `re` would cost more than the whole hook. It
also works on a fragment, such as the text that an edit replaces.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

LONGEST_LINE = 400  # longer ones are data or minified code

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$"
_NOT_DEFINING = """if else elif for foreach while do switch case catch try return throw new delete
await yield sizeof typeof goto assert using with when super this defined function import
synchronized static_assert __attribute__ operator void int"""
_STATEMENTS = frozenset(_NOT_DEFINING.split()) - {"void", "int", "synchronized"}
_NO_NAMES = frozenset(_NOT_DEFINING.split()) | {"_", "extends", "implements"}
_CONTROL = ("if (", "if(", "for (", "for(", "else ", "case ")  # most lines: worth a short cut
# Inside a function these declare a local, which nobody writes a note about.
_VARIABLES = frozenset(("const", "let", "var", "val"))


class Language:
    """A definition is modifiers, a keyword and a name, or else whatever `other` recognises."""

    __slots__ = ("keywords", "modifiers", "openers", "other")

    def __init__(
        self, keywords: str, modifiers: str = "", other: Callable[[str, str], str] | None = None
    ) -> None:
        self.keywords = frozenset(keywords.split())
        self.modifiers = frozenset(modifiers.split())
        self.openers = self.keywords | self.modifiers
        self.other = other


def definitions(path: str, text: str) -> list[tuple[str, int]]:
    """Each defined name and its line, from 1. A file in an unknown language has none."""
    language = _language_of(path, text)
    if language is None:
        return []
    found = []
    openers, other = language.openers, language.other
    grouped = False  # inside Go's `const (`, `var (` or `type (`
    for number, line in enumerate(text.split("\n"), 1):
        code = line.strip()
        if not code or code[0] in "/*}" or len(code) > LONGEST_LINE:
            continue
        if code[-1] == ";" and language is _C and line[0] in " \t":
            continue  # a statement, as most of its lines are
        if grouped:
            grouped = code != ")"
            name = "" if line.startswith("\t\t") else leading_name(code)
        elif code.partition(" ")[0] in openers or code[0] == "@":
            grouped = language is _GO and line.rstrip() in ("const (", "var (", "type (")
            name = _declared(language, line, code)
        elif other:
            name = other(line, code)
        else:
            continue
        if name and name not in _NO_NAMES:
            found.append((name, number))
    return found


def has_symbols(path: str) -> bool:
    """Whether a file of this name is worth reading. One with no suffix may be a script."""
    name = path.rpartition("/")[2]
    return "." not in name or name.rpartition(".")[2].lower() in _LANGUAGES


def leading_name(text: str) -> str:
    size = len(text) - len(text.lstrip(_NAME_CHARACTERS))
    while size < len(text) and (text[size].isalnum() or text[size] == "_"):
        size += 1
    return "" if text[:1].isdigit() else text[:size]


def _language_of(path: str, text: str) -> Language | None:
    name = path.rpartition("/")[2]
    if "." not in name and text.startswith("#!"):
        program = text[:100].partition("\n")[0]
        return _PYTHON if "python" in program else _SCRIPT if "node" in program else _SHELL
    return _LANGUAGES.get(name.rpartition(".")[2].lower()) if "." in name else None


def _declared(language: Language, line: str, code: str) -> str:
    word, _, rest = code.partition(" ")
    while (
        word in language.modifiers
        or word.startswith(("@", '"'))
        # As in `const fn`, `enum class` and `class func`.
        or (word in language.keywords and rest.partition(" ")[0] in language.keywords)
    ):
        word, _, rest = rest.lstrip().partition(" ")
    if word not in language.keywords:
        return language.other(line, f"{word} {rest}".strip()) if language.other and word else ""
    if language is _GO and word == "func" and rest.startswith("("):
        rest = rest.partition(")")[2]
    rest = rest.lstrip("* \t").removeprefix("self.").removeprefix("mut ")
    name = leading_name(rest)
    after = rest[len(name) :].lstrip()
    if language is _C and word != "#define" and after[:1] not in ("", "{", ":"):
        return "" if after == ";" else _c_function(line, code)  # the keyword began a type
    if language is _PYTHON and after[:1] not in ("(", ":", "["):
        return ""  # a sentence in a docstring
    is_local = word in _VARIABLES and line[0].isspace() and not name.isupper()
    return "" if is_local and not code.endswith("=> {") else name


def _constant(line: str, code: str) -> str:
    if not line[0].isupper():
        return ""
    name = leading_name(code)
    return name if name.isupper() and code[len(name) :].lstrip()[:1] in ("=", ":") else ""


def _signature(code: str) -> tuple[str, bool]:
    """The name before the first parenthesis, and whether a type stands before that."""
    head, parenthesis, _ = code.partition("(")
    if not parenthesis or "=" in head or '"' in head or "." in head or code[0] in "#!&|?:+-,)":
        return "", False
    words = head.replace("*", " ").replace("&", " ").split()
    if not words or words[0] in _STATEMENTS:
        return "", False
    name = words[-1].rpartition("::")[2].partition("<")[0]
    typed = len(words) > 1 and (words[-2][-1].isalnum() or words[-2][-1] in "_>]")
    return (name, typed) if name.isidentifier() else ("", False)


def _c_function(line: str, code: str) -> str:
    indented = line[0].isspace()
    if indented and (code[-1] == ";" or code.startswith(_CONTROL)):
        return ""
    if code.startswith("typedef") and code[-1] == ";":
        pointer = code.partition("(*")[2]
        return leading_name(pointer or code.partition("(")[0].split()[-1].lstrip("*"))
    name, typed = _signature(code)
    return name if typed or not (indented or name.isupper() or code[-1] == ";") else ""


def _typed_method(line: str, code: str) -> str:
    name, typed = _signature(code)
    if not name and "static final " in line and "=" in code:
        return leading_name(code.partition("=")[0].rstrip().rpartition(" ")[2])
    return name if typed else ""


def _script_method(line: str, code: str) -> str:
    if code[-1] != "{":
        return ""
    if code.endswith("=> {"):  # a property that holds a function
        name = leading_name(code)
        return name if code[len(name) :].startswith((" = (", " = async", ": (", ": async")) else ""
    return _signature(code)[0] if ")" in code and "function" not in code else ""


def _shell_function(line: str, code: str) -> str:
    name, parentheses, _ = code.partition("()")
    if parentheses and name.rstrip().replace("-", "_").isidentifier():
        return name.rstrip()
    return _constant(line, code)


_PYTHON = Language("def class", "async", _constant)
_SCRIPT = Language(
    "function function* class interface type enum namespace const let var",
    "export default declare abstract async public private protected static readonly override "
    "get set",
    _script_method,
)
_RUST = Language(
    "fn struct enum trait type union mod const static macro_rules!",
    "pub pub(crate) pub(super) async unsafe extern default",
)
_GO = Language("func type const var")
_C = Language("struct class enum union namespace #define", other=_c_function)
_JAVA = Language(
    "class interface enum record struct",
    "public private protected internal static final abstract sealed partial default",
    _typed_method,
)
_SWIFT = Language(
    "func class struct enum protocol actor extension typealias let var",
    "public private fileprivate internal open static final override mutating nonisolated indirect",
)
_KOTLIN = Language(
    "fun class interface object typealias val var",
    "public private protected internal open abstract sealed data enum override suspend const",
)
_SHELL = Language("function", other=_shell_function)
_RUBY = Language("def class module", other=_constant)
_PHP = Language("function class interface trait enum", "public private protected static final")

_SUFFIXES = {
    "py pyi": _PYTHON,
    "js jsx mjs cjs ts tsx mts cts vue svelte": _SCRIPT,
    "rs": _RUST,
    "go": _GO,
    "c h cc cpp cxx hh hpp hxx cu": _C,
    "java cs": _JAVA,
    "swift": _SWIFT,
    "kt kts": _KOTLIN,
    "sh bash zsh": _SHELL,
    "rb": _RUBY,
    "php": _PHP,
}
_LANGUAGES = {suffix: language for names, language in _SUFFIXES.items() for suffix in names.split()}
