"""Turn conversations into episodes, with no model.

A client reads its transcript as exchanges, `work` groups those into pieces of work, `episode` words
each piece, and `capturer` stores it once. `past` finds a project's earlier transcripts, and
`erasure` forgets a conversation. `private_turns` and `disclosures` know what must not be kept.
"""
