"""What is on disk: homes, projects, the log and the settings. `layout.py` names every file."""
