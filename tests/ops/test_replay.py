"""The replay behind the manual's figures sees what the hooks give and turn down."""

from ops.benchmarks.client import HELIX
from ops.benchmarks.items import blocks_in
from ops.benchmarks.player import Conversation, Player, Taught
from tests.support.repository import commit, git, write
from tests.support.transcripts import Chat

PREFERENCE = "Run `make verify` for all checks at once"
CAUSE = "Amounts are rounded by the provider"


def test_a_lesson_of_one_conversation_is_weighed_in_the_next(reader, project, tmp_path):
    write(project, "pay.py", "")
    commit(project)
    lessons = [
        Taught("verify", [], "user", "cause", PREFERENCE, run=["make test"]),
        Taught("rounding", [], "agent", "cause", CAUSE, files=["pay.py"]),
    ]
    conversations = []
    for prompt, taught in (("Rename the settings page", lessons), ("Add a dark theme", [])):
        chat = Chat(reader).user(prompt).edit("pay.py").run("make test").agent("Done.")
        blob = git(project, "hash-object", "-w", chat.path).strip()
        conversations.append(Conversation(chat.session, blob, "2090-01-01", taught, []))
    (folder := tmp_path / "replayed").mkdir()
    player = Player(HELIX, project, folder)

    with player.begin(conversations[0]) as server:
        assert not any(each.said for each in player.play(server, conversations[0]))
        player.teach(server, conversations[0])
        played = player.play(server, conversations[1])

    [given] = [block for each in played for block in blocks_in(each.said)]
    assert given.startswith(f"#{player.ids['verify']}") and given.endswith(PREFERENCE)
    assert CAUSE in "".join(each.refused.get(player.ids["rounding"], "") for each in played)
