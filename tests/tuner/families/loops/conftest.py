import pytest

from tuner.workers.process import Task


@pytest.fixture
def compiler(worker):
    """`compiler("sm_90", "module:function", ...)` runs a task; a bare function is one of `loop_tasks`."""

    def run(arch, function, *args):
        name = function if ":" in function else f"tests.tuner.families.loops.loop_tasks:{function}"
        return worker("compiler", arch).run(Task(name, args))

    return run


@pytest.fixture
def first_kernel(compiler):
    return lambda arch, program: next(iter(compiler(arch, "tuner.workers.tasks.capture:capture", program).calls()))
