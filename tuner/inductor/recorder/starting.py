"""Starts the recorder in two steps, so that a process which imports torch and compiles nothing pays next to nothing."""

from pathlib import Path

import msgspec

from tuner.captures.spool import Orders


def prepare_torch(orders_json: str) -> None:
    """Called once torch is imported. Inductor reads the GPU's vendor when it is imported in turn."""
    orders = msgspec.json.decode(orders_json, type=Orders)
    if not orders.on_gpu:
        from tuner.inductor.standin import stand_in_for_torch

        stand_in_for_torch(orders.gpu)


def start_recording(orders_json: str) -> None:
    """Called once Inductor's `compile_fx` is imported."""
    from tuner.inductor.recorder.recording import Recording

    orders = msgspec.json.decode(orders_json, type=Orders)
    recording = Recording(Path(orders.spool))
    if orders.on_gpu:
        from tuner.inductor.recorder.on_gpu import record_on_gpu

        record_on_gpu(recording, orders.gpu.arch)
    else:
        from tuner.inductor.recorder.without_gpu import record_without_gpu

        record_without_gpu(recording, orders.gpu)
