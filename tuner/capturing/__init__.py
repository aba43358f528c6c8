"""Makes a capture of a user's program. This is the parent's side; tuner/inductor/recorder is the program's."""

from tuner.capturing.callables import capture_callable
from tuner.capturing.command import capture_command, gpu_to_capture
from tuner.capturing.summary import capture_summary
from tuner.capturing.toolchain import require_same_toolchain

__all__ = ["capture_callable", "capture_command", "capture_summary", "gpu_to_capture", "require_same_toolchain"]
