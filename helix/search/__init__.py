"""From a question or an occasion to the entries that answer it, in one pipeline.

1. `candidates` makes a shortlist of each store's rows, with the relevance of each.
2. `scorer` weighs in what is known of the entries, by the weights of the purpose.
3. It then orders them, and reads from the log only those that are wanted.

The purposes are `search`, `context`, `briefing`, and the notes on a file in `inject/sources`.
"""
