"""The queues, the watcher, the schedule and the daemon that run the jobs."""
