"""Records what `torch.compile` generates. Unlike the rest of `tuner.inductor`, this runs in the user's own process.

on_gpu.py       watches the real compile and the real calls
without_gpu.py  compiles each graph for a stood-in GPU, and runs it eagerly on the CPU
recording.py    what both write down
"""
