"""`run` and the environment variable, on a torch of a few lines. test_run_on_torch.py has the real one."""

import os
import re
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
TORCH = {
    "torch/__init__.py": "",
    "torch/_dynamo.py": "def reset():\n    print('dynamo was reset')",
    "torch/_inductor/__init__.py": "",
    "torch/_inductor/codecache.py": "class CacheBase:\n    get_system = staticmethod(lambda: {'hash': 'system'})",
    "torch/_inductor/compile_fx.py": """
        import torch._dynamo
        compiled = []
        def fx_codegen_and_compile(*kernels):
            compiled.extend(kernels)
        class CompiledFxGraph:
            def post_compile(self, *kernels):
                compiled.extend(kernels)
    """,
    "vllm/__init__.py": "",
    "vllm/envs.py": "environment_variables = {'VLLM_PORT': lambda: 1}",
}
TABLE_BEFORE_PINS = """
def install(variant=None, *, replace=False):
    import torch._dynamo
    print("installed", variant, replace)
    torch._dynamo.reset()
"""
TABLE_WITH_PINS = """
def install():
    pass
def pin_report():
    from torch._inductor.compile_fx import compiled
    found = [{"op": "reduction", "name": name, "key": name} for name in compiled]
    miss = {"reason": "it has no pin", "fell_back_on": "stock", "elsewhere": []}
    return {
        "hits": [one for one in found if one["name"].startswith("pinned")],
        "misses": [one | miss for one in found if not one["name"].startswith("pinned")],
    }
"""
COMPILES = "import torch._inductor.compile_fx"


@pytest.fixture
def table(tmp_path, monkeypatch):
    """A table's path. The commands find the small torch, and nothing of this project."""
    for name, text in TORCH.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(text))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "inductor_tables.py"
    path.write_text(TABLE_BEFORE_PINS)
    return path


@pytest.fixture
def run(capfd):
    from tuner.cli import main

    def run(*flags, code):
        status = main(["run", *map(str, flags), "--", sys.executable, "-c", textwrap.dedent(code)])
        return status, *capfd.readouterr()

    return run


def test_an_earlier_releases_table_is_installed_without_resetting_dynamo(table, run):
    code = f"{COMPILES}; print('compiled'); torch._dynamo.reset(); raise SystemExit(3)"
    status, out, err = run("--table", table.name, "--variant", "mine", "--replace", code=code)
    assert (status, out) == (3, "installed mine True\ncompiled\ndynamo was reset\n")
    assert "the table was live in 1 process" in err


def test_a_process_that_does_not_compile_never_loads_the_table(table, run):
    status, out, err = run("--configs", table.parent, code="import torch._inductor.codecache, torch._dynamo")
    assert (status, out) == (0, "")
    assert "the table was not used" in err


def test_a_table_in_the_working_directory_is_not_loaded_unless_it_is_named(table, run, monkeypatch):
    code = "import os; print(os.environ['INDUCTOR_TUNER_TABLE'])"
    assert run(code=code)[1] == f"{ROOT}/autotune_configs/inductor_tables.py\n"
    monkeypatch.setenv("INDUCTOR_TUNER_TABLE", table.name)
    assert run(code=code)[1] == f"{table}\n"


def test_a_program_keeps_a_table_that_it_installed_itself(table, run):
    _, out, err = run("--table", table, code=f"import torch; torch._inductor_tables_undo = []; {COMPILES}")
    assert out == ""
    assert "1 process had installed a table already" in err


def test_a_table_that_fails_to_install_leaves_the_program_running(table, run):
    table.write_text("def install():\n    raise RuntimeError('no such hook')")
    status, out, err = run("--table", table, code=f"{COMPILES}; print('done')")
    assert (status, out) == (0, "done\n")
    assert "no such hook" in err and "could not be installed in 1 process" in err


def test_pins_are_joined_over_processes_however_they_end(table, run):
    table.write_text(TABLE_WITH_PINS)
    code = """
        import os
        from torch._inductor import compile_fx
        compile_fx.fx_codegen_and_compile("pinned_in_all")
        if not os.fork():
            compile_fx.fx_codegen_and_compile("pinned_before_exit", "untuned")
            os._exit(0)
        if not os.fork():
            compile_fx.CompiledFxGraph().post_compile("pinned_in_a_cached_graph")
            os.kill(os.getpid(), 9)
        os.wait(), os.wait()
    """
    assert run("--table", table, code=code)[2].splitlines() == [
        "inductor-tuner: the table was live in 3 processes; pins: 3 hits, 1 miss",
        "inductor-tuner:   missed untuned: it has no pin; fell back on stock",
    ]


def test_both_of_vllms_cache_keys_follow_the_table_and_the_choices(table, run):
    code = """
        import vllm.envs
        from torch._inductor.codecache import CacheBase
        print({name: read() for name, read in vllm.envs.environment_variables.items()})
        print(CacheBase.get_system())
    """

    def factors(*flags):
        return run("--table", table, *flags, code=code)[1].splitlines()

    first, again, with_variant = factors(), factors(), factors("--variant", "mine")
    table.write_text(TABLE_BEFORE_PINS + "SETS = {}")
    assert first == again
    assert len({*first, *with_variant, *factors()}) == 6
    assert "'hash': 'system'" in first[1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--table", "absent.py"], "absent.py: no such table"),
        (["--table", ""], "this one is empty"),
        (["--configs", "vllm"], "vllm/inductor_tables.py: no such table"),
        (["--table", "vllm/envs.py"], "envs.py: this is not a table"),
        (["--table", "cut.py"], "cut.py:2: this is not a table, or a damaged one"),
        (["--table", "inductor_tables.py", "--unmeasured"], "'unmeasured'; if an earlier release wrote it"),
        (["--variant", "wrt9"], "unknown variant 'wrt9'"),
        (["--ops", "mm,gemm"], "unknown op 'gemm'"),
    ],
)
def test_bad_input_is_refused_before_the_command_starts(table, run, flags, message):
    Path("cut.py").write_text("def install(): pass\nSETS = {")
    status, out, err = run(*flags, code="print('started')")
    assert (status, out) == (2, "")
    assert message in err


def test_a_tree_that_changed_after_its_table_is_warned_of(table, run):
    table.with_name("mm.yaml").touch()
    os.utime(table, (0, 0))
    assert "mm.yaml is newer than the table" in run("--configs", table.parent, code="pass")[2]


def test_a_missing_command(cli):
    assert (cli("run").status, cli("run", "--").status) == (2, 2)
    result = cli("run", "--", "no-such-program")
    assert (result.status, result.err) == (127, "error: no-such-program: command not found\n")


def test_run_dies_of_the_commands_signal_after_its_report():
    done = subprocess.run([sys.executable, "-m", "tuner", "run", "--", "sh", "-c", "kill $$"], capture_output=True)
    assert done.returncode == -signal.SIGTERM
    assert b"the table was not used" in done.stderr


def test_the_variable_works_through_the_declared_entry_point(table):
    pyproject = (ROOT / "pyproject.toml").read_text()
    module, function = re.search(r'entry-points."torch.backends"\]\n\w+ = "(\w+):(\w+)"', pyproject).groups()
    Path("torch/__init__.py").write_text(f"import {module}; {module}.{function}()")
    Path("tuner.py").write_text("raise ImportError('a file of the user, which hides our package')")

    def printed(**variables):
        env = os.environ | {"PYTHONPATH": str(table.parent) + os.pathsep + str(ROOT)} | variables
        code = f"import os, torch; os.chdir('/'); {COMPILES}"
        return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True)

    assert printed().stdout == ""
    assert printed(INDUCTOR_TUNER_TABLE=table.name, INDUCTOR_TUNER_VARIANT="mine").stdout == "installed mine False\n"
    assert "compiling without the table" in printed(INDUCTOR_TUNER_TABLE="absent.py").stderr
