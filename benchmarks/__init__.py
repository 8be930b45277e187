"""Generated workloads, and the benchmark that runs them."""
