import pytest
from hypothesis import given
from hypothesis import strategies as st

from autotune_configs.errors import InputError
from autotune_configs.load import load_tree
from tuner.families import SCHEMAS
from tuner.families.gemm.types import GemmConfig

CLEAN = """\
format: 1
sets:
  - name: skinny
    evidence: measured
    source: workload llm
    triton: "3.10"
    when: {dtype: [fp16, bf16], m: {max: 64}}
    configs:
      - {block_m: 16, block_n: 64, block_k: 256, num_stages: 2, num_warps: 4, group_m: 1}
"""


def load(root, content, place="gfx942/mm.yaml"):
    path = root / place
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_tree(root, SCHEMAS)


def refusal(root, content, place="gfx942/mm.yaml"):
    with pytest.raises(InputError) as caught:
        load(root, content, place)
    assert caught.value.path == root / place
    return caught.value


def test_a_set_is_read_with_its_lines(tmp_path):
    (file,) = load(tmp_path, CLEAN)
    (entry,) = file.sets
    assert (file.arch, file.op, file.variant, file.role) == ("gfx942", "mm", None, "")
    assert entry.configs == (GemmConfig(16, 64, 256, 2, 4, 1),)
    assert entry.when == {"dtype": ["fp16", "bf16"], "m": {"max": 64}}
    assert (entry.triton, entry.line, entry.config_lines) == ("3.10", 3, (9,))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        "# My sets\n---\n\n" + CLEAN + "\n\n",
        CLEAN.replace("block_m", "BLOCK_M").replace("measured", "Measured").replace("sets", "Sets"),
        CLEAN.replace("[fp16, bf16]", "[half, torch.bfloat16]"),
        CLEAN.replace('"3.10"', "3.10").replace("256", '"256"').replace("64", "64.0"),
        CLEAN.replace("{block_m: 16, block_n: 64,", "{<<: {block_m: 16, block_n: 32}, block_n: 64,"),
    ],
)
def test_a_file_as_people_save_it_equals_a_clean_one(tmp_path, saved):
    assert load(tmp_path / "saved", saved) == load(tmp_path / "clean", CLEAN)


@pytest.mark.parametrize(("place", "arch"), [("SM90/MM.yml", "sm_90"), ("gfx942:sramecc+:xnack-/mm.yaml", "gfx942")])
def test_a_folder_may_spell_its_arch_any_way(tmp_path, place, arch):
    assert [(file.arch, file.op) for file in load(tmp_path, CLEAN, place)] == [(arch, "mm")]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("block_n", "block_m", 9, "duplicate key 'block_m'"),
        ("    source:", "    Name: again\n    source:", 5, "duplicate key 'name', first on line 3"),
        ("block_k: 256", "block_k: 96", 9, "not a power of two"),
        ("block_k: 256", "block_k: 0", 9, "must be from 1"),
        ("block_k: 256", "block_k: -64", 9, "must be from 1"),
        ("block_k: 256", "block_k: 2.5", 9, "expected a whole number"),
        ("block_k: 256", "block_k: true", 9, "expected a whole number"),
        ("block_k: 256", "block_k: " + "9" * 5000, 9, "expected a whole number"),
        ("block_k: 256, ", "", 9, "lacks block_k"),
        ("num_warps", "num_warp", 9, "did you mean num_warps"),
        ("evidence: measured", "evidence: mesured", 4, "did you mean measured"),
        ("    source: workload llm\n", "", 3, "missing source"),
        ("name: skinny", 'name: ""', 3, "missing name"),
        ("bf16", "bf17", 7, "unknown dtype"),
        ("{max: 64}", "{min: 65, max: 64}", 7, "is empty"),
        ("{max: 64}", "{max: }", 7, "max has no value"),
        ("{max: 64}", "{max: 4,096}", 7, "unknown key '096'"),
        ("[fp16, bf16]", "", 7, "dtype has no value"),
        ("format: 1", "format: 6", 1, "upgrade"),
        ("  - name", "\t- name", 3, "indented with a tab"),
        ("format: 1", "format:\u00a01", 2, "line 1 has a no-break space"),
        ("skinny", "ski\x00nny", 3, "control character"),
        ("skinny", "!!python/name:os.system x", 3, "is not allowed"),
        (CLEAN, CLEAN + CLEAN.partition("sets:\n")[2], 10, "also named 'skinny'"),
        (CLEAN, "", 1, "the file is empty"),
    ],
)
def test_bad_input_is_refused_with_its_line(tmp_path, old, new, line, cause):
    error = refusal(tmp_path, CLEAN.replace(old, new))
    assert cause in error.cause
    assert error.line == line


@pytest.mark.parametrize(
    ("place", "cause"),
    [("gfx942/bm.yaml", "did you mean bmm"), ("hopper/mm.yaml", "not an arch"), ("mm.yaml", "belongs at")],
)
def test_a_misplaced_file_is_refused(tmp_path, place, cause):
    assert cause in refusal(tmp_path, CLEAN, place).cause


def test_two_spellings_of_one_file_are_refused(tmp_path):
    load(tmp_path, CLEAN, "sm90/mm.yaml")
    assert "another spelling" in refusal(tmp_path, CLEAN, "sm_90/mm.yaml").cause


@pytest.mark.parametrize(
    ("bomb", "limit"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(20)), "values"),
        ("a0: &a0 {}\n" + "".join(f"a{i + 1}: &a{i + 1} {{<<: *a{i}}}\n" for i in range(2000)), "nesting"),
        ("sets: &loop [*loop]", "values"),
        ("[" * 100 + "]" * 100, "nesting"),
    ],
    ids=["aliases", "merges", "cycle", "brackets"],
)
def test_a_bomb_is_refused_before_it_is_expanded(tmp_path, bomb, limit):
    error = refusal(tmp_path, bomb)
    assert "over the limit" in error.cause and limit in error.cause
    assert error.line < 40


@given(st.integers(0, len(CLEAN)), st.integers(0, 12), st.text(" \n:-,{}[]&*!?|>\"'#%01am", max_size=6))
def test_a_damaged_file_is_read_or_refused_with_a_line(tmp_path_factory, start, length, filling):
    try:
        (file,) = load(tmp_path_factory.mktemp("tree"), CLEAN[:start] + filling + CLEAN[start + length :])
    except InputError as error:
        assert error.path and error.line
    else:
        assert all(entry.configs for entry in file.sets)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("within:", "within has no value"),
        ("within: []", "matches nothing"),
        ("mode:", "mode has no value"),
        ("transfers: {gpu: H200, triton: 3.6, shapes: 40, speed: 99.9, worst: 96, source: x}", "like a percentage"),
    ],
)
def test_a_slip_in_a_key_that_limits_a_sets_reach_is_refused(tmp_path, line, cause):
    keys = ["name: a", "evidence: measured", "source: x", line, "configs: {xblock: 64}"]
    (tmp_path / "sm_90").mkdir()
    (tmp_path / "sm_90/pointwise.yaml").write_text("format: 2\nsets:\n  - " + "\n    ".join(keys))
    with pytest.raises(InputError, match=f"pointwise.yaml:6: .*{cause}"):
        load_tree(tmp_path, SCHEMAS)
