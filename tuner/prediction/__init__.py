"""What the model says of configs and workloads, without a GPU."""
