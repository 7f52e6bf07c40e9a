"""What an entry is: its fields and kinds, its codec, and how two versions of it become one.

Nothing here reads or writes a file.
"""
