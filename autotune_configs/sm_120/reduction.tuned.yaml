# Written by inductor-tuner, which will rewrite it. Put your own sets in reduction.yaml.
format: 1
sets:
  - name: 1d-inner
    evidence: predicted
    source: workload kernels, the model's picks, cross-compiled with torch 2.14.1
    gpu: RTX 5090
    triton: "3.8"
    when: {x: {max: 32768}, r: {min: 512, max: 32768}, dims: {min: 1, max: 1}, hint: [inner], atomic: false}
    configs:
      - {xblock: 1, rblock: 1024, num_warps: 8}
      - {xblock: 1, rblock: 8192, num_warps: 16}
  - name: 1d-outer
    evidence: predicted
    source: workload kernels, the model's picks, cross-compiled with torch 2.14.1
    gpu: RTX 5090
    triton: "3.8"
    when: {x: {min: 256, max: 524288}, r: {min: 32, max: 1024}, dims: {min: 1, max: 1}, hint: [outer], atomic: false}
    configs:
      - {xblock: 16, rblock: 128, num_warps: 4}
      - {xblock: 64, rblock: 256, num_warps: 8}
