"""The published index of a store, with the log's tail laid over it.

A row is an entry record's number in the log. Rows are only ever added, until a compaction.
"""
