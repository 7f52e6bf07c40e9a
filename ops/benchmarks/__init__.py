"""The benchmarks that `ops/bench` runs, one to a file."""
