"""Made-up recordings: the model's times, bent by a fixed amount for each config."""

import csv
import itertools
import zlib

from roofline.config_array import ConfigArray
from roofline.estimator import Estimator
from roofline.gpus import find_gpu
from tuner.families import OPS
from tuner.families.gemm.types import GemmConfig, GemmProblem

CONFIGS = [GemmConfig(*knobs) for knobs in itertools.product((32, 64, 128), (32, 64, 128), (32, 64), (3, 5), (4, 8))]
CONFIGS = [config for config in CONFIGS if config.num_warps <= config.block_m * config.block_n // 256]
SIZES = [(m, n, k) for m in (128, 512, 2048, 8192) for n in (256, 1024, 4096) for k in (512, 4096)]
KNOBS = ("block_m", "block_n", "block_k", "num_stages", "num_warps")


def write_recording(path, sizes=SIZES, gpu="A100 SXM 80GB"):
    estimator = Estimator(OPS["mm"].model, find_gpu(gpu))
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["op", "dtype", "m", "n", "k", "layout", *KNOBS, "time_us"])
        for size in sizes:
            times_us = estimator.times_us(ConfigArray.of(GemmConfig, CONFIGS), GemmProblem("mm", "fp16", *size))
            for config, time_us in zip(CONFIGS, times_us, strict=True):
                bent_us = time_us * (1 + zlib.crc32(str(config).encode()) % 20 / 100)
                writer.writerow(["mm", "fp16", *size, "nn", *(getattr(config, k) for k in KNOBS), f"{bent_us:.3f}"])
            writer.writerow(["mm", "fp16", *size, "nn", *[""] * len(KNOBS), f"{times_us.min():.3f}"])
    return path


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))
