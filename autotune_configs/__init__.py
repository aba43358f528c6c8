"""Config sets for Inductor's kernels: the YAML, its types, and the table generated from it.

Only `autotune_configs.inductor_tables` is public here; `tuner` exports the rest of the API.
"""
