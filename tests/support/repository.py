"""Write files in a project, and commit them."""

from tests.support.processes import run


def git(project, *arguments):
    return run("git", "-C", project, *arguments).stdout


def write(project, path, text):
    (project / path).parent.mkdir(parents=True, exist_ok=True)
    (project / path).write_text(text)


def commit(project):
    git(project, "add", "--all")
    git(project, "commit", "--quiet", "--message", "Change")
