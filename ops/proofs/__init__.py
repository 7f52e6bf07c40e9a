"""The long runs behind `ops/faults` and `ops/fuzz`. The tests run a short form of each."""
