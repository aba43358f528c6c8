"""Which answers each family thinks worth timing, and the log of their times."""

import pytest

from roofline.gpus import find_gpu
from tuner.choices.program import Work
from tuner.choices.times import TimesLog
from tuner.families import family_of
from tuner.families.choices import Answer, Site, Standing
from tuner.families.gemm.types import GemmConfig, GemmProblem
from tuner.run.directory import CHOICES_LOG

GPU = find_gpu("H100")


@pytest.mark.parametrize(
    ("question", "own", "expected"),
    [
        ("persistent x=4096 r=4096 inner", 0, [1]),
        ("persistent x=4096 r=32768 inner", 0, []),
        ("persistent x=4096 r=4096 outer", 0, []),
        ("persistent x=4096 r=768 inner", 1, [0]),
        ("persistent x=4096 r=8 inner", 1, []),
        ("splits x=768 r=32768 outer", 123, [256, 64, 512, 32, 1]),
        ("splits x=1 r=100003 inner", 13, [26, 6, 52, 3, 1]),  # a prime
        ("splits x=8 r=2048 inner", 1, [2, 4]),
        ("splits x=4096 r=8192 inner", 1, []),
        ("mix_order_split x=32768 r=768", 16, [32, 8, 64]),
        ("mix_order_split x~32768 r=768", 16, []),
    ],
)
def test_a_reductions_alternatives(question, own, expected):
    site = Site("reduction", f"{question} bf16 0123abcd", f"{question}, where Inductor picks {own}")
    choices, name = family_of("reduction").choices, question.split()[0]
    assert choices.own(site) == Answer(choices=((name, own),))
    assert choices.alternatives(site, None, GPU) == [Answer(choices=((name, value),)) for value in expected]


def test_a_gemm_tries_its_best_tiles_that_fusion_could_bring_ahead():
    best, same_tile, spilling, third, hopeless = (
        GemmConfig(*knobs)
        for knobs in [(128, 128, 64, 3, 8), (128, 128, 64, 4, 8), (128, 256, 64, 3, 8), (64, 128, 64, 3, 4), (16,) * 5]
    )
    times_us = {best: 190, same_tile: 191, spilling: 195, third: 230, hopeless: 400}
    standing = Standing(GemmProblem("mm", "bf16", 4096, 4096, 4096), 200, times_us, [best, same_tile], [spilling])
    found = family_of("mm").choices.alternatives(Site("mm", "key", "name"), standing, GPU)
    assert found == [Answer(best, (("fuse", 0),)), Answer(best), Answer(third), Answer(spilling)]


@pytest.mark.parametrize("damage", [b'{"times_us":{"kernel c":[1', b"\xff\xfe\n", b'{"times_us":{"kernel c":[0,0]}}\n'])
def test_a_damaged_line_of_the_log_costs_only_itself(tmp_path, caplog, damage):
    a, b, c = (Work("kernel", key) for key in "abc")
    TimesLog(tmp_path).add_times({a: (2.0, 0.1), b: (3.0, 0.1)})
    with (tmp_path / CHOICES_LOG).open("ab") as file:
        file.write(damage)
    TimesLog(tmp_path).add_check("abcd")
    log = TimesLog(tmp_path)
    assert log.times_of([b, a]) == {a: (2.0, 0.1), b: (3.0, 0.1)}
    assert (log.times_of([a]), log.times_of([c])) == (None, None)  # a time counts only beside the same others
    assert "abcd" in log.checked
    assert "cannot be read" in caplog.text
