"""Every command, flag and script of release b18cd92 is still there, and has a test in commands/."""

import ast
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.released.fixtures import RELEASED, TREE

HERE = Path(__file__).parent
COMMANDS = json.loads((RELEASED / "answers/flags.json").read_text())
UNKNOWN = "--no-such-flag"


def is_known(cli, command, flag):
    """The parser lists the words that it does not know. One is always given, so that the command never runs."""
    required = ["word"] * len(COMMANDS[command]["positionals"])
    if command == "tune":
        required += ["--op", "mm"]
    result = cli(command, *required, flag, UNKNOWN)
    assert result.status == 2
    return f"{flag} {UNKNOWN}" not in result.err


@pytest.mark.parametrize("command", COMMANDS)
def test_every_released_flag_is_still_known(cli, command):
    assert cli(command, "--help").status == 0
    assert not is_known(cli, command, "--never-released")
    assert [flag for flag in COMMANDS[command]["flags"] if not is_known(cli, command, flag)] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_released_flag_is_used_by_its_commands_tests(command):
    source = (HERE / "commands" / f"test_{command.replace('-', '_')}_flags.py").read_text()
    words = {node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)}
    assert set(COMMANDS[command]["flags"]) - words == set()


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("benchmark", (RELEASED / "replay/h200_subset.csv.gz", "--op", "mm", "--only", "library")),
        ("diff", (TREE, TREE, "--json")),
        ("float8_roofline", ("out.csv", "--gpu_name", "H100", "--nodo_benchmarks")),
        ("generate", ("--configs", TREE, "--out", "fresh", "--check")),
        ("predict", ("--gpu", "H100", "--shape", "512x512x512")),
        ("shapes", ("tiny",)),
        ("tune", ("--gpu", "H200 SXM", "--op", "mm", "--replay", RELEASED / "replay/h200_subset.csv.gz")),
    ],
)
def test_a_script_does_what_its_command_does(cli, tmp_path, monkeypatch, script, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH")
    path = HERE.parents[1] / "scripts" / f"{script}.py"
    done = subprocess.run([sys.executable, path, *words], capture_output=True, text=True)
    result = cli(script.replace("_", "-"), *words)
    assert (done.returncode, done.stdout) == (result.status, result.out)
    assert done.returncode == (1 if "--check" in words else 0), done.stderr
    assert "Traceback" not in done.stderr
