"""Make a virtual environment with this project in it, without ever replacing or guessing a ROCm torch."""

import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
NO_ROCM_TORCH = """\
This machine has an AMD GPU, and {python} has no ROCm build of torch.
A plain install would bring the CUDA build, which cannot see that GPU, so nothing was installed.
Install torch for ROCm as https://pytorch.org/get-started/locally/ shows, or use AMD's rocm/pytorch image.
Then run this again with that Python:  make PYTHON=/path/to/python"""


def has_rocm_torch() -> bool:
    """Asked in another process, and only where a torch is installed."""
    probe = "import sys, torch; sys.exit(not torch.version.hip)"
    return (
        bool(find_spec("torch")) and subprocess.run([sys.executable, "-c", probe], capture_output=True).returncode == 0
    )


def main(folder: Path, amd_device: Path = Path("/dev/kfd")) -> None:
    rocm = has_rocm_torch()
    if amd_device.exists() and not rocm:
        sys.exit(NO_ROCM_TORCH.format(python=sys.executable))
    venv.create(folder, with_pip=True, symlinks=True)
    if rocm:
        print(f"Using the installed torch {metadata.version('torch')}, which stays as it is.")
        # Unlike --system-site-packages, this also reaches a torch that is in another virtual environment.
        packages = Path(sysconfig.get_path("purelib", vars={"base": folder, "platbase": folder}, scheme="posix_prefix"))
        (packages / "rocm-torch.pth").write_text(f"{metadata.distribution('torch').locate_file('')}\n")
    extras = "dev,ray" if rocm else "dev,ray,torch"
    install = [str(folder / "bin" / "python"), "-m", "pip", "install", "--quiet", "--editable", f"{PROJECT}[{extras}]"]
    sys.exit(subprocess.run(install).returncode)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
