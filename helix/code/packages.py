"""Tell which package of a monorepo a path lies in."""

import os

_MANIFEST_NAMES = """package.json pyproject.toml setup.py Cargo.toml go.mod pom.xml build.gradle
build.gradle.kts Package.swift Gemfile composer.json mix.exs pubspec.yaml requirements.txt"""
MANIFESTS = frozenset(_MANIFEST_NAMES.split())


def package_of(root: str, path: str) -> str:
    """The nearest folder with a manifest, from the root. The root itself is no package."""
    while root and path.strip(".") and not os.path.isabs(path):
        folder = os.path.join(root, path)
        if os.path.isdir(folder) and any(os.path.exists(f"{folder}/{name}") for name in MANIFESTS):
            return path
        path = os.path.dirname(path)
    return ""
