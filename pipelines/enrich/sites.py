"""Where common technologies keep their documentation."""

from collections.abc import Mapping
from urllib.parse import urljoin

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


def known_sites(packages: Mapping[str, str], configured: Mapping[str, str]) -> dict[str, str]:
    """Each name's site. The user's word beats the table's, and the table's a package's."""
    chosen = {ALIASES.get(name.lower(), name.lower()): site for name, site in configured.items()}
    sites = {**packages, **SITES, **chosen}
    for module in _PYTHON_MODULES.split():
        if module not in chosen:
            sites[module] = sites["python"] and _below(sites["python"], f"library/{module}.html")
    sites |= {alias: sites[name] for alias, name in ALIASES.items()}
    return {name: site for name, site in sites.items() if site}


def _below(site: str, path: str) -> str:
    try:
        return urljoin(site if site.endswith(("/", ".html")) else f"{site}/", path)
    except ValueError:
        return ""
