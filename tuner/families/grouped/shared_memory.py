"""The shared memory that Triton 3.8 gives Inductor's grouped template, worked out from what it was seen to allocate.

The template loads through tensor descriptors, so the GEMM template's rules do not hold. NVIDIA's copy engine (TMA)
serves those. On AMD they become plain loads, some of which skip shared memory.

A loop takes the whole steps along K. A last step, which reuses the loop's memory, takes what is left.

`python -m tools.grouped.fit` checks this against the compiler. The generated table carries this file.
"""

import math

from autotune_configs.conditions import Knobs, Traits
from autotune_configs.targets import DTYPE_BYTES, wave_size

# By the dimensions of A and of B: the size that the offsets divide among the groups.
RAGGED_SIZES = {"2d3d": "m", "2d2d": "k", "3d2d": "n", "3d3d": ""}
# The side times the depth of gfx950's deepest matrix instructions.
DEEP_FP8_INSTRUCTION, _DEEP_BF16_INSTRUCTION = 16 * 128, 16 * 32

_WIDEST_ACCESS_BYTES = 16
_TMA_BARRIER_BYTES = 8


def grouped_shared_bytes(arch: str, knobs: Knobs, traits: Traits) -> int:
    if arch.startswith("gfx"):
        return _grouped_bytes_on_amd(arch, knobs, traits)
    return _grouped_bytes_on_nvidia(arch, knobs, traits)


def _has_staged_loop(knobs: Knobs, traits: Traits) -> bool:
    """The loop is gone if it is known to take just one step."""
    may_repeat = traits["operands"] == "2d2d" or traits["k"] // knobs["block_k"] > 1
    return knobs["num_stages"] > 1 and may_repeat


def _grouped_bytes_on_nvidia(arch: str, knobs: Knobs, traits: Traits) -> int:
    tiles = [knobs[f"block_{size}"] * knobs["block_k"] * DTYPE_BYTES[traits["dtype"]] for size in "mn"]
    most_warps = 32 if arch == "sm_90" else 8 if arch.startswith(("sm_10", "sm_11")) else 0
    reads_in_place = knobs["block_m"] >= 64 and 4 <= knobs["num_warps"] <= most_warps  # the warp groups' instructions
    masks_last_step = traits["operands"] == "2d2d"
    last_step = sum(tiles) if reads_in_place or masks_last_step else max(tiles)
    if masks_last_step and traits["dtype"] == "fp8" and arch == "sm_90":
        last_step *= 2  # the mask widens fp8 to 16 bits
    buffers = knobs["num_stages"] - 1 + reads_in_place
    loop = buffers * (sum(tiles) + _TMA_BARRIER_BYTES) if _has_staged_loop(knobs, traits) else 0
    return max(loop, last_step + _TMA_BARRIER_BYTES)


def _grouped_bytes_on_amd(arch: str, knobs: Knobs, traits: Traits) -> int:
    """Operands that are not pipelined take turns in the same memory."""
    tiles = [_AmdTile(arch, knobs, traits, size) for size in "mn"]
    buffers = sum(tile.buffered_bytes() for tile in tiles if tile.is_pipelined)
    loop = buffers + max(0 if tile.is_pipelined else tile.passing_bytes() for tile in tiles)
    has_last_step = traits["operands"] == "2d2d" or traits["k"] % knobs["block_k"]
    return max(loop, *(tile.passing_bytes() for tile in tiles)) if has_last_step else loop


class _AmdTile:
    """A K step's tile of A, whose `size` is `m`, or of B. Its rows lie along that size."""

    def __init__(self, arch: str, knobs: Knobs, traits: Traits, size: str) -> None:
        place = "mn".index(size)
        self._arch, self._knobs = arch, knobs
        self._element_bytes = DTYPE_BYTES[traits["dtype"]]
        self._rows, self._depth = knobs[f"block_{size}"], knobs["block_k"]
        self._bytes = self._rows * self._depth * self._element_bytes
        self._threads = knobs["num_warps"] * wave_size(arch)
        self._along_k = traits["layout"][place] == "nt"[place]
        is_3d = traits["operands"][2 * place] == "3"
        self._is_reshaped = is_3d or traits["layout"][place] == "t"  # between its load and the product

        contiguous = "k" if self._along_k else size
        if contiguous == RAGGED_SIZES[traits["operands"]]:  # a group may start at any element
            self._vector = 1
        else:
            aligned = math.gcd(traits[contiguous], _WIDEST_ACCESS_BYTES // self._element_bytes)
            self._vector = max(min(aligned, self._rows * self._depth // self._threads), 1)
        is_wide_enough = self._vector * self._element_bytes >= 4 or arch not in ("gfx90a", "gfx942")
        self.is_pipelined = _has_staged_loop(knobs, traits) and is_wide_enough

        self._side = 16  # of the matrix instruction
        if arch.startswith("gfx9"):
            self._side = knobs.get("matrix_instr_nonkdim") or min(knobs["block_m"], knobs["block_n"], 32)
        warps = self._warps_along_m_and_n()
        self._own_warps, self._repeating_warps = warps[place], warps[1 - place]

    def buffered_bytes(self) -> int:
        """As a pipelined operand. One that only one warp reads may go straight into that warp's registers."""
        is_read_once = self._repeating_warps == 1 and self._own_warps * self._side <= self._rows
        loads_as_widely = (self._fragment() if self._along_k else 1) >= self._vector
        if self._is_reshaped and is_read_once and loads_as_widely:
            return 0
        if self._arch != "gfx950":
            return (self._knobs["num_stages"] - 1) * self._bytes
        ring = self._knobs["num_stages"] * self._bytes
        is_padded = not self._is_reshaped and self._vector > 1
        return ring + ring // 32 if is_padded else ring

    def passing_bytes(self) -> int:
        """On its way from the layout in which it is loaded to the one in which it is multiplied.

        A reshaped tile passes in parts. Each layout keeps some bits of a row's and a column's index within a thread.
        Of the bits that both keep, a few make up one access, and every other halves the part.
        """
        if not self._is_reshaped:
            return self._bytes
        run, runs = (self._depth, self._rows) if self._along_k else (self._rows, self._depth)
        along_run = _bits_in_a_thread(run, self._vector, self._threads)
        across_runs = _bits_in_a_thread(runs, 1, max(self._threads * self._vector // run, 1))
        loaded_k, loaded_rows = (along_run, across_runs) if self._along_k else (across_runs, along_run)
        lanes_along_k = 1 if self._arch.startswith("gfx11") else wave_size(self._arch) // self._side
        read_k = _bits_in_a_thread(self._depth, self._fragment(), lanes_along_k)
        read_rows = _bits_in_a_thread(self._rows, 1, self._side * self._own_warps)
        kept_bits = (loaded_k & read_k).bit_count() + (loaded_rows & read_rows).bit_count()
        return self._bytes // max((self._element_bytes << kept_bits) // _WIDEST_ACCESS_BYTES, 1)

    def _fragment(self) -> int:
        """The elements of a row that a thread holds in one piece for a matrix instruction."""
        if not self._arch.startswith("gfx9"):
            return 8
        if self._arch == "gfx950":
            deep = DEEP_FP8_INSTRUCTION if self._element_bytes == 1 else _DEEP_BF16_INSTRUCTION
            return (16 if self._depth * self._side >= deep else 8) // self._element_bytes
        return 8 // self._element_bytes * self._knobs.get("kpack", 1)

    def _warps_along_m_and_n(self) -> tuple[int, int]:
        """Triton doubles them along M while that leaves a warp twice the instructions there that it has along N."""
        down, across = self._knobs["block_m"] // self._side, self._knobs["block_n"] // self._side
        along_m = along_n = 1
        while along_m * along_n < self._knobs["num_warps"]:
            if down // 2 // along_m >= across // along_n and along_m < down:
                along_m *= 2
            else:
                along_n *= 2
        return (along_n, along_m) if along_n > across else (along_m, along_n)


def _bits_in_a_thread(length: int, piece: int, threads: int) -> int:
    """The bits of an index that vary within one thread, where `threads` in turn take `piece` elements each."""
    across_threads = (threads - 1) * piece
    return (length - 1) & ~across_threads
