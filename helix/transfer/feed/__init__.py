"""Fill a store from what a project already has: its documents, its code and its history."""
