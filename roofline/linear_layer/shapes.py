"""torchao's shape generators."""

from itertools import product

from autotune_configs.errors import InputError
from autotune_configs.names import one_of
from roofline.linear_layer.linear import Shape

_CUBES = [1 << power for power in range(10, 15)]
_DSV3_MLP = [(7168, 18432), (18432, 7168), (7168, 18432)]
_DSV3_ATTENTION = [(7168, 1536), (1536, 24576), (16384, 7168), (7168, 576), (512, 32768)]
_DSV3_EXPERT = [(7168, 2048), (2048, 7168), (7168, 2048)]

# Each generator's shapes, and the sizes that a user may override.
_GENERATORS = {
    "pow2": ([Shape(side, side, side) for side in _CUBES], ""),
    "pow2_extended": ([Shape(size, size, size) for side in _CUBES for size in (side, side * 3 // 2)], ""),
    "sweep": ([Shape(*sizes) for sizes in product([1 << power for power in range(8, 16)], repeat=3)], ""),
    "llama": ([Shape(16384, *kn) for kn in ((8192, 1280), (1024, 8192), (8192, 7168), (3584, 8192))], "m"),
    "dsv3-671b": ([Shape(81920, *kn) for kn in (*_DSV3_ATTENTION, *_DSV3_MLP, *_DSV3_EXPERT)], "m"),
    "dsv3-16b-671b": ([Shape(4096, *kn) for kn in _DSV3_MLP], "mkn"),
}
GENERATORS = (*_GENERATORS, "custom")
MAX_SIZE = 2**31 - 1


def generate_shapes(name: str | None, m: int | None = None, k: int | None = None, n: int | None = None) -> list[Shape]:
    """Make the shapes of one of torchao's generators.

    The default is `custom` if a size is given, and otherwise `pow2`.
    """
    given = {letter: size for letter, size in (("m", m), ("k", k), ("n", n)) if size is not None}
    for letter, size in given.items():
        if not 1 <= size <= MAX_SIZE:
            raise InputError(f"--{letter.upper()} is {size}, and must be from 1 to {MAX_SIZE:,}")
    name = one_of("shape generator", name or ("custom" if given else "pow2"), GENERATORS)
    if name == "custom":
        if len(given) < 3:
            raise InputError("a custom shape needs all of --M, --K and --N")
        return [Shape(**given)]
    shapes, free = _GENERATORS[name]
    if fixed := [letter for letter in given if letter not in free]:
        raise InputError(f"the {name} shapes do not take --{fixed[0].upper()}; use --shape_gen_name custom")
    return [shape._replace(**given) for shape in shapes]
