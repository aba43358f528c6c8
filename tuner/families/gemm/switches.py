"""The settings that decide which GEMM templates Inductor tries."""

from tuner.families.gemm.templates import BLACKWELL, BLOCKWISE, DECOMPOSE_K, MOST_SPLITS, PERSISTENT_MM
from tuner.families.switches import Switch

PERSISTENT_SWITCH = Switch(
    title="the persistent templates",
    templates=(PERSISTENT_MM, BLACKWELL, BLOCKWISE),
    setting="triton.enable_persistent_tma_matmul",
    variable="ENABLE_PERSISTENT_TMA_MATMUL",
    on_value=1,
)
SPLIT_SWITCH = Switch(
    title="decompose-K",
    templates=(DECOMPOSE_K,),
    setting="triton.num_decompose_k_splits",
    variable="TORCHINDUCTOR_NUM_DECOMPOSE_K_SPLITS",
    on_value=MOST_SPLITS,
    on_by_default=("cuda",),
)
SWITCHES = (PERSISTENT_SWITCH, SPLIT_SWITCH)
