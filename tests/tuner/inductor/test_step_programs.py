import pytest

from tuner.families.loops.workloads import PROGRAMS_BY_WORKLOAD
from tuner.workers.process import Task


@pytest.mark.contract
def test_every_built_in_program_has_a_function_that_takes_its_sizes(worker):
    programs = sorted({program for listed in PROGRAMS_BY_WORKLOAD.values() for program in listed})
    assert worker("compiler", "sm_90").run(Task("tests.tuner.inductor.step_tasks:unfit", (programs,))) == []


@pytest.mark.contract
def test_the_backward_programs_are_autograds_and_the_update_is_adamws(worker):
    errors = worker("compiler", "sm_90").run(Task("tests.tuner.inductor.step_tasks:errors_against_torch"))
    assert errors == pytest.approx(dict.fromkeys(errors, 0), abs=1e-4)
