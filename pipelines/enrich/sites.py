"""Where a technology keeps its documentation: by a table, or by an installed package's metadata."""

import contextlib
import os
import tomllib
from collections.abc import Iterator, Mapping
from importlib.metadata import PathDistribution
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urljoin

import msgspec
from msgspec import Struct

SITES = {
    "angular": "https://angular.dev/",
    "ansible": "https://docs.ansible.com/ansible/latest/",
    "celery": "https://docs.celeryq.dev/en/stable/",
    "cmake": "https://cmake.org/cmake/help/latest/",
    "django": "https://docs.djangoproject.com/en/stable/",
    "docker": "https://docs.docker.com/",
    "eslint": "https://eslint.org/docs/latest/",
    "fastapi": "https://fastapi.tiangolo.com/",
    "flask": "https://flask.palletsprojects.com/en/stable/",
    "golang": "https://go.dev/doc/",
    "gradle": "https://docs.gradle.org/current/userguide/",
    "graphql": "https://graphql.org/learn/",
    "jest": "https://jestjs.io/docs/",
    "kotlin": "https://kotlinlang.org/docs/",
    "kubernetes": "https://kubernetes.io/docs/",
    "mongodb": "https://www.mongodb.com/docs/manual/",
    "mypy": "https://mypy.readthedocs.io/en/stable/",
    "nextjs": "https://nextjs.org/docs/",
    "nginx": "https://nginx.org/en/docs/",
    "nodejs": "https://nodejs.org/api/",
    "numpy": "https://numpy.org/doc/stable/",
    "pandas": "https://pandas.pydata.org/docs/",
    "playwright": "https://playwright.dev/docs/",
    "postgresql": "https://www.postgresql.org/docs/current/",
    "pydantic": "https://docs.pydantic.dev/latest/",
    "pytest": "https://docs.pytest.org/en/stable/",
    "python": "https://docs.python.org/3/",
    "pytorch": "https://docs.pytorch.org/docs/stable/",
    "rails": "https://guides.rubyonrails.org/",
    "react": "https://react.dev/",
    "redis": "https://redis.io/docs/latest/",
    "rust": "https://doc.rust-lang.org/book/",
    "sqlalchemy": "https://docs.sqlalchemy.org/en/20/",
    "sqlite": "https://www.sqlite.org/",
    "svelte": "https://svelte.dev/docs/",
    "terraform": "https://developer.hashicorp.com/terraform/",
    "typescript": "https://www.typescriptlang.org/docs/",
    "valkey": "https://valkey.io/topics/",
    "vite": "https://vite.dev/guide/",
    "vue": "https://vuejs.org/guide/",
    "webpack": "https://webpack.js.org/",
}
ALIASES = {
    "k8s": "kubernetes",
    "next.js": "nextjs",
    "node.js": "nodejs",
    "postgres": "postgresql",
}
# Python's modules each have a page on its site. These have names that mean nothing else.
_PYTHON_MODULES = """argparse asyncio concurrent.futures configparser contextlib contextvars ctypes
dataclasses functools hashlib importlib itertools multiprocessing pathlib shutil smtplib sqlite3
subprocess tarfile tempfile tkinter tomllib unittest urllib.parse urllib.request weakref zipfile
zoneinfo"""
_PYTHON_LABELS = ("documentation", "docs", "homepage", "home")  # the best first
_UNREADABLE = (OSError, ValueError, RecursionError, msgspec.DecodeError)

Shape = TypeVar("Shape")


class NpmManifest(Struct, rename="camel"):
    homepage: str = ""
    private: bool = False
    dependencies: dict[str, Any] = {}
    dev_dependencies: dict[str, Any] = {}


class Crate(Struct):
    name: str = ""
    version: str = ""
    documentation: str = ""
    homepage: str = ""


class CargoManifest(Struct):
    package: Crate = msgspec.field(default_factory=Crate)


class CargoLock(Struct):
    package: list[Crate] = []


def known_sites(packages: Mapping[str, str], configured: Mapping[str, str]) -> dict[str, str]:
    """Each name's site. The user's word beats the table's, and the table's a package's."""
    chosen = {ALIASES.get(name.lower(), name.lower()): site for name, site in configured.items()}
    sites = {**packages, **SITES, **chosen}
    for module in _PYTHON_MODULES.split():
        if module not in chosen:
            sites[module] = sites["python"] and _below(sites["python"], f"library/{module}.html")
    sites |= {alias: sites[name] for alias, name in ALIASES.items()}
    return {name: site for name, site in sites.items() if site}


def package_sites(root: str) -> dict[str, str]:
    """The sites of installed packages, by lower-case name. No code or registry is involved."""
    if not root:
        return {}
    found = (*_crates(Path(root)), *_npm_packages(Path(root)), *_python_packages(Path(root)))
    return {name.lower(): site for name, site in found if name and site}


def _below(site: str, path: str) -> str:
    try:
        return urljoin(site if site.endswith(("/", ".html")) else f"{site}/", path)
    except ValueError:
        return ""


def _python_packages(root: Path) -> Iterator[tuple[str, str]]:
    for marker in root.glob("*/pyvenv.cfg"):
        for folder in marker.parent.glob("lib/python*/site-packages/*.dist-info"):
            if (folder / "direct_url.json").exists():
                continue  # installed from a folder or a repository: the user's own, as a rule
            with contextlib.suppress(*_UNREADABLE):
                yield _python_package(folder)


def _python_package(folder: Path) -> tuple[str, str]:
    metadata = PathDistribution(folder).metadata
    if not metadata:
        return "", ""
    pairs = (line.partition(",") for line in metadata.get_all("Project-URL") or ())
    links = {label.strip().lower(): address.strip() for label, _, address in pairs}
    sites = [links[label] for label in _PYTHON_LABELS if label in links]
    sites += metadata.get_all("Home-page") or [""]
    return folder.name.partition("-")[0], sites[0]


def _npm_packages(root: Path) -> Iterator[tuple[str, str]]:
    """The sites of direct dependencies. The rest are thousands, many named like plain words."""
    project = _manifest(root / "package.json", NpmManifest)
    for name in project.dependencies | project.dev_dependencies:
        package = _manifest(root / "node_modules" / name / "package.json", NpmManifest)
        if not package.private:
            yield name, package.homepage


def _crates(root: Path) -> Iterator[tuple[str, str]]:
    cargo = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    registries = list(cargo.glob("registry/src/*"))
    for locked in _manifest(root / "Cargo.lock", CargoLock).package:
        for registry in registries:
            path = registry / f"{locked.name}-{locked.version}" / "Cargo.toml"
            crate = _manifest(path, CargoManifest).package
            yield crate.name, crate.documentation or crate.homepage


def _manifest(path: Path, shape: type[Shape]) -> Shape:
    """Read a JSON or TOML manifest. One that is missing or malformed reads as empty."""
    try:
        text = path.read_text("utf-8-sig")
        if path.suffix == ".json":
            return msgspec.json.decode(text, type=shape)
        return msgspec.convert(tomllib.loads(text), shape)
    except _UNREADABLE:
        return shape()
