"""The code of the generated `inductor_tables.py`, which `tuner.tables` joins into one file.

So these modules import only each other, `autotune_configs.lookup` and `.offers`, by name, and torch inside functions.
"""
