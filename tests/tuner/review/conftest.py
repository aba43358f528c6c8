import json

import pytest

KNOBS = ("block_m", "block_n", "block_k", "num_stages", "num_warps")


@pytest.fixture
def make_tree(tmp_path):
    """`make_tree("old", {"sm_90/mm.yaml": [set, ...]})`. A set is a dict; a config may be a tuple of GEMM knobs."""

    def make(name, files):
        root = tmp_path / name
        root.mkdir(parents=True, exist_ok=True)
        for relative, sets in files.items():
            lines = ["format: 1", "sets:"]
            for index, entry in enumerate(sets):
                keys = {"name": f"set{index}", "evidence": "measured", "source": "a test", **entry}
                configs = [dict(zip(KNOBS, c, strict=True)) if isinstance(c, tuple) else c for c in keys.pop("configs")]
                lines += [
                    f"  - {json.dumps(keys)[:-1]}, configs: [",
                    *(f"      {json.dumps(c)}," for c in configs),
                    "    ]}",
                ]
            (root / relative).parent.mkdir(parents=True, exist_ok=True)
            (root / relative).write_text("\n".join(lines) + "\n")
        return root

    return make
