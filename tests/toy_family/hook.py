"""Step 5: make the compiler ask the table. The generated table carries this file."""


def scan_patches(ask):
    from tests import toy_compiler

    own_configs = toy_compiler.scan_configs

    def scan_configs(device, traits):
        offer = ask(device, "scan", traits, False)
        return offer.configs if offer.replaces else own_configs(device, traits) + offer.configs

    return [(toy_compiler, "scan_configs", scan_configs)]
