"""Turn conversations into episodes, with no model.

`transcript` reads Claude Code's rows as exchanges, `cutting` groups those into pieces of work,
`composing` words each as an episode, and `capturing` stores it once. `past` finds a project's
transcripts, and `forgetting` erases a conversation.
"""
