import json

import pytest

from tests.released.fixtures import TREE


@pytest.mark.parametrize(
    ("flags", "column", "values"),
    [
        (("--arch", "gfx950"), "arch", {"gfx950", "rocm"}),
        (("--op", "bmm"), "op", {"bmm"}),
        (("--variant", "mine"), "workload", {"shapes.csv"}),
        (("--variant", "mine", "--sets"), "set", {"everywhere"}),
    ],
)
def test_flags_choose_the_rows(cli, flags, column, values):
    rows = json.loads(cli("list", "--configs", TREE, "--json", *flags).out)
    assert {row[column] for row in rows} == values
    text = cli("list", "--configs", TREE, *flags).out
    assert all(value in text for value in values)
