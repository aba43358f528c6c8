import pytest

from roofline.gpus import identify
from tuner.workers import specs
from tuner.workers.devices import visible_devices
from tuner.workers.process import Worker


@pytest.fixture(scope="session")
def gpu():
    return identify(visible_devices()[0])


@pytest.fixture(scope="session")
def device(gpu):
    with Worker(specs.device(gpu, 0)) as worker:
        yield worker
