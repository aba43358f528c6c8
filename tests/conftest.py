import contextlib
import functools
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

# As the command line does, before numpy loads: its threads only spin on our small matrices, and the other tests wait.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from roofline.gpus import find_gpu
from tests import toy_family
from tuner.capturing import capture_command
from tuner.cli import main
from tuner.families.registry import register, unregister
from tuner.workers import specs
from tuner.workers.process import Worker

ROOT = Path(__file__).resolve().parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
_SLOWEST_FILES = ("test_whole_loop", "test_hardware_check")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache, and workers can import tasks from `tests`."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (str(ROOT), os.environ.get("PYTHONPATH"))))


@pytest.fixture
def cli(capsys):
    """Run a command in this process: `cli("tune", "--op", "mm")` has `.status`, `.out` and `.err`."""

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def toy():
    """The toy family, registered for one test."""
    register(toy_family.FAMILY)
    yield toy_family.FAMILY
    unregister(toy_family.FAMILY)


@pytest.fixture(scope="session")
def worker():
    """`worker("compiler", "gfx942")`, shared by all tests since importing torch takes seconds."""
    with contextlib.ExitStack() as stack:
        yield functools.cache(lambda kind, gpu: stack.enter_context(Worker(getattr(specs, kind)(find_gpu(gpu)))))


@pytest.fixture(scope="session")
def train_capture(tmp_path_factory, private_cache):
    """tests/programs/train.py, captured once for gfx942 without the GPU. Copy its folder before changing it."""
    command = [sys.executable, str(ROOT / "tests" / "programs" / "train.py")]
    return capture_command(command, find_gpu("gfx942"), tmp_path_factory.mktemp("train") / "capture", on_gpu=False)


@functools.cache
def gpu_is_present():
    probe = "import sys, torch; sys.exit(not torch.cuda.is_available())"
    return subprocess.run([sys.executable, "-c", probe], capture_output=True).returncode == 0


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under xdist, the tests that share torch workers stay in one process, and every other file stays whole.

    The slowest files go first, so that no process is left to finish alone.
    """
    for item in items:
        shares_workers = not {"worker", "train_capture"}.isdisjoint(getattr(item, "fixturenames", ()))
        item.add_marker(pytest.mark.xdist_group("torch" if shares_workers else item.path.stem))
    items.sort(key=lambda item: item.path.stem not in _SLOWEST_FILES)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not gpu_is_present():
        pytest.skip("no GPU")
