"""Turn conversations into episodes, with no model, and forget them again.

A client reads its transcript as exchanges, and `capturer` runs these steps on them: `placement`
tells which project each belongs to, `lineage` whether they are a fork's, `work` groups them into
pieces of work, `episode` words each piece, `harvest` makes the entries, and `revisions` stores.
`private_turns` and `disclosures` know what an episode must not repeat.

`sightings` keeps what may matter later: requests, where the conversation stopped, and the
`mistakes` in its commands with their `cures` and `corrections`, but for ways around `guards`.
`patterns` groups those, and `traps` makes lessons of them, which `advice` words.

`past` finds a project's earlier transcripts, without those of its `predecessors`. `memory` feeds a
client's own notes. `forgetting` ends a conversation for good, once `traces` has found it, and
`remains` says where a copy may be left.
"""
