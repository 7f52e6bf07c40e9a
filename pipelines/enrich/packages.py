"""The documentation links in the metadata of a project's installed packages."""

import contextlib
import os
import tomllib
from collections.abc import Iterator
from importlib.metadata import PathDistribution
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

Shape = TypeVar("Shape")

_PYTHON_LABELS = ("documentation", "docs", "homepage", "home")  # the best first
_UNREADABLE = (OSError, ValueError, RecursionError, msgspec.DecodeError)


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


def package_sites(root: str) -> dict[str, str]:
    """By package name, in lower case. Nothing is run, and no registry is asked."""
    if not root:
        return {}
    found = (*_crates(Path(root)), *_npm_packages(Path(root)), *_python_packages(Path(root)))
    return {name.lower(): site for name, site in found if name and site}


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
    """Direct dependencies alone: the rest are thousands, and many are named like plain words."""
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
    """One that is missing or malformed reads as empty."""
    try:
        text = path.read_text("utf-8-sig")
        if path.suffix == ".json":
            return msgspec.json.decode(text, type=shape)
        return msgspec.convert(tomllib.loads(text), shape)
    except _UNREADABLE:
        return shape()
