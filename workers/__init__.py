"""Huey's side of the jobs: the tasks, the queues, the watcher, the daemon and remote workers."""
