# Written by inductor-tuner, which will rewrite it. Put your own sets in reduction.yaml.
format: 1
sets:
  - name: 1d-inner
    evidence: predicted
    source: workload default, the model's picks, cross-compiled with torch 2.14.1
    gpu: MI300X
    triton: "3.8"
    when: {x: {max: 32768}, r: {min: 512, max: 131072}, dims: {min: 1, max: 1}, hint: [inner], atomic: false}
    configs:
      - {xblock: 1, rblock: 8192, num_warps: 4}
      - {xblock: 1, rblock: 32768, num_warps: 8}
  - name: 1d-outer
    evidence: predicted
    source: workload default, the model's picks, cross-compiled with torch 2.14.1
    gpu: MI300X
    triton: "3.8"
    when: {x: {min: 2048, max: 524288}, r: {min: 64, max: 1024}, dims: {min: 1, max: 1}, hint: [outer], atomic: false}
    configs:
      - {xblock: 32, rblock: 256, num_warps: 4}
      - {xblock: 64, rblock: 256, num_warps: 4, waves_per_eu: 2}
