"""Run a command unchanged, and record what torch.compile generates in it."""

import argparse
import signal
from pathlib import Path

from tuner.commands import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--arch A | --gpu NAME] --out DIR -- COMMAND..."
    parser.epilog = (
        "With neither --arch nor --gpu, the GPU that is present. For an absent one, COMMAND runs on the CPU."
    )
    options.add_gpu(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for the capture")
    parser.add_argument("words", nargs=argparse.REMAINDER, metavar="-- COMMAND", help="such as: -- python train.py")


def run(arguments: argparse.Namespace) -> int:
    from tuner.capturing import capture_command, capture_summary, gpu_to_capture

    command = arguments.words[1:] if arguments.words[:1] == ["--"] else arguments.words
    gpu, on_gpu = gpu_to_capture(arguments.arch, arguments.gpu)
    capture = capture_command(command, gpu, arguments.out, on_gpu)
    print(capture_summary(capture))
    if capture.origin.status == -signal.SIGINT:
        return 130
    return 1 if capture.origin.status else 0
