"""What the toy family's hook patches, as a real family's patches Inductor."""

import runpy

OWN_LIST = [{"chunk": 256, "lanes": 1}, {"chunk": 1024, "lanes": 1}]


def scan_configs(device, traits):
    return OWN_LIST


def lists_around_install(table_path, traits, replace):
    """In a worker, which has never heard of the family: the list with the table installed, and after."""
    import torch

    table, device = runpy.run_path(table_path), torch.device("cuda")
    table["install"](replace=replace)
    try:
        installed = scan_configs(device, traits)
    finally:
        table["uninstall"]()
    return installed, scan_configs(device, traits)
