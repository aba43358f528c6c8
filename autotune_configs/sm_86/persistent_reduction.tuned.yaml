# Written by inductor-tuner, which will rewrite it. Put your own sets in persistent_reduction.yaml.
format: 1
sets:
  - name: 1d-inner
    evidence: predicted
    source: workload kernels, the model's picks, cross-compiled with torch 2.14.1
    gpu: A10G
    triton: "3.8"
    when: {x: {max: 1048576}, r: {max: 4096}, dims: {min: 1, max: 1}, hint: [inner], atomic: false}
    configs:
      - {xblock: 1, num_warps: 8}
      - {xblock: 2, num_warps: 1}
      - {xblock: 8, num_warps: 2}
  - name: 1d-outer
    evidence: predicted
    source: workload kernels, the model's picks, cross-compiled with torch 2.14.1
    gpu: A10G
    triton: "3.8"
    when: {x: {min: 256, max: 16384}, r: {max: 256}, dims: {min: 1, max: 1}, hint: [outer], atomic: false}
    configs:
      - {xblock: 16, num_warps: 4}
      - {xblock: 32, num_warps: 2}
