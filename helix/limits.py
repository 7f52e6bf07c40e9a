"""The limits that users can run into."""

MIB = 1 << 20

TOPIC_BYTES = 255
ENTRY_BYTES = MIB
BATCH_ENTRIES = 1_000
LOG_BYTES = (1 << 32) - 1  # a tombstone holds a 32-bit offset
FILE_BYTES = 256 * MIB
REPLY_CHARACTERS = 40_000
EVENT_CHARACTERS = 2_000
NOTE_CHARACTERS = 900  # of one note that a hook gives
SESSION_CHARACTERS = 8_000
CHARACTERS_PER_TOKEN = 4
