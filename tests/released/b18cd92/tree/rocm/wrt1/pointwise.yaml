# The five pointwise configs that AMD's fork of PyTorch tags `# wrt`, with Inductor's default warps and stages.
# Taking them as wrt1 is an inference. torch 2.14 already has all five in its ROCm list, so there this adds nothing.
format: 1
workload: wrt1
sets:
  - name: wrt1-1d
    evidence: imported
    source: ROCm/pytorch at commit 71972f26, torch/_inductor/runtime/triton_heuristics.py
    note: Already in torch 2.14's ROCm list.
    when: {dims: 1}
    configs:
      - {xblock: 4096}
  - name: wrt1-2d
    evidence: imported
    source: ROCm/pytorch at commit 71972f26, torch/_inductor/runtime/triton_heuristics.py
    note: Already in torch 2.14's ROCm list.
    when: {dims: 2}
    configs:
      - {xblock: 64, yblock: 32}
      - {xblock: 128, yblock: 16}
      - {xblock: 128, yblock: 32}
      - {xblock: 32, yblock: 512}
