"""Lessons on the read path.

`heat` ranks them, `playbook` chooses those that are given beforehand, without what is `known`, and
`telling` gives them. `asks` has the agent store one, and `news` tells
the user of it.
"""
