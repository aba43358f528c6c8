import os
import signal
import subprocess
import sys
import textwrap

import pytest

from tuner.launch import CommandError, run_hooked

LAUNCHER = """
import sys
from tuner.launch import run_hooked
from tuner.launch.signals import end_like
sys.exit(end_like(run_hooked(sys.argv[1:], {})))
"""
COUNTS_SIGNALS = """
import signal, sys, time
got = []
signal.signal(int(sys.argv[1]), lambda number, frame: got.append(number))
print("ready", flush=True)
while not got:
    time.sleep(0.01)
time.sleep(0.3)
print(len(got))
"""


def python(code, *words):
    return [sys.executable, "-c", textwrap.dedent(code), *map(str, words)]


@pytest.fixture
def site(tmp_path):
    """A folder on the command's PYTHONPATH, with a package to wait for and a file of hooks."""
    (tmp_path / "package").mkdir()
    (tmp_path / "package/__init__.py").touch()
    (tmp_path / "package/module.py").write_text("value = 1\n")
    (tmp_path / "my hooks.py").write_text(
        "def double():\n    import package.module\n    package.module.value *= 2\n"
        "def fail():\n    raise KeyError('gone')\n"
    )
    return tmp_path


def run_with(site, function, command):
    return run_hooked(command, {"package.module": f"{site}/my hooks.py:{function}"}, {"PYTHONPATH": str(site)})


def test_a_hook_fires_once_after_the_import_in_a_grandchild(site, capfd):
    code = """
        import importlib.util, sys
        importlib.util.find_spec("package.module")
        assert "package.module" not in sys.modules
        import package.module
        print(package.module.value, type(package.module.__loader__).__name__)
    """
    parent = python("import subprocess, sys; subprocess.run(sys.argv[1:])", *python(code))
    assert run_with(site, "double", parent) == 0
    assert capfd.readouterr() == ("2 SourceFileLoader\n", "")


def test_a_failing_hook_only_warns(site, capfd):
    assert run_with(site, "fail", python("import package.module; print(package.module.value)")) == 0
    out, err = capfd.readouterr()
    assert out == "1\n"
    assert "warning" in err and "KeyError: 'gone'" in err and "Traceback" not in err


def test_the_users_sitecustomize_still_runs_and_keeps_its_name(site, capfd):
    (site / "sitecustomize.py").write_text("from package.module import value\n")
    assert run_with(site, "double", python("import sitecustomize; print(sitecustomize.value)")) == 0
    assert capfd.readouterr() == ("2\n", "")


def test_a_launcher_inside_another_keeps_the_outer_hooks(site, capfd):
    inner = python(LAUNCHER, *python("import package.module; print(package.module.value)"))
    path = os.pathsep.join([str(site), os.environ["PYTHONPATH"]])
    assert run_hooked(inner, {"package.module": f"{site}/my hooks.py:double"}, {"PYTHONPATH": path}) == 0
    assert capfd.readouterr().out == "2\n"


def test_variables_are_added_and_removed(monkeypatch, capfd):
    monkeypatch.setenv("KEPT", "a")
    monkeypatch.setenv("REMOVED", "b")
    run_hooked(["sh", "-c", 'echo "$KEPT,$REMOVED,$ADDED"'], {}, {"REMOVED": None, "ADDED": "c"})
    assert capfd.readouterr().out == "a,,c\n"


def test_the_status_is_returned_and_handlers_are_restored():
    before = signal.getsignal(signal.SIGINT)
    assert run_hooked(["sh", "-c", "exit 7"], {}) == 7
    assert run_hooked(["sh", "-c", "kill -PIPE $$"], {}) == -signal.SIGPIPE
    assert signal.getsignal(signal.SIGINT) is before


def test_a_command_that_cannot_start_has_a_shells_status(tmp_path):
    (tmp_path / "data.txt").touch()
    for name, status, cause in [("absent", 127, "command not found"), ("data.txt", 126, "Permission denied")]:
        with pytest.raises(CommandError, match=f"{name}: .*{cause}") as caught:
            run_hooked([str(tmp_path / name)], {})
        assert caught.value.status == status


def test_stdin_and_a_death_by_signal_are_passed_on():
    done = subprocess.run(python(LAUNCHER, "sh", "-c", "cat; kill -TERM $$"), input=b"typed", capture_output=True)
    assert (done.stdout, done.returncode) == (b"typed", -signal.SIGTERM)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to the launcher", "to its group, as Ctrl-C is"])
def test_a_signal_arrives_once(send, number):
    command = python(LAUNCHER, *python(COUNTS_SIGNALS, int(number)))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as launcher:
        assert launcher.stdout.readline() == "ready\n"
        send(launcher.pid, number)
        assert launcher.communicate(timeout=30)[0] == "1\n"
    assert launcher.returncode == 0
