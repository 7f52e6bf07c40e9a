"""What the hooks tell an agent, and when. Nothing in here can write a log.

    event → `sources` → candidates → `features` → `gate` → `packer` → `ledger`

The sources only propose. The gate scores each candidate, and holds the one threshold. The packer
fits the `points` of those that pass into the event's room, and the ledger records every verdict.
Rules, the playbook and `answers` to what the user asks do not depend on a score.
"""
