"""The parts of the compress job: groups of entries, their sentences, and a checked headline."""
