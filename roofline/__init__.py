"""GPU specs, hard limits, time estimates and pruning. Pure functions: no torch, no Optuna."""
