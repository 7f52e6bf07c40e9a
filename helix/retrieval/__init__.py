"""From a question or an occasion to the entries that answer it, in one pipeline.

1. `candidates` makes a shortlist of each store's rows, with the relevance of each.
2. `scoring` weighs in what is known of the entries, by the weights of the purpose.
3. `selection` orders them, and reads from the log only those that are wanted.

`search`, `context`, `briefing` and `ambient` are the four purposes.
"""
