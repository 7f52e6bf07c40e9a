"""The sources, which propose entries for an event. None has a threshold: the gate decides."""
