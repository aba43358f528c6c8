# Written by inductor-tuner, which will rewrite it. Put your own sets in persistent_reduction.yaml.
format: 1
workload: wrt2
sets:
  - name: 1d-inner
    evidence: predicted
    source: workload wrt2, the model's picks, cross-compiled with torch 2.14.1
    gpu: MI300X
    triton: "3.8"
    note: This tool's own predicted picks. They are not AMD's values for wrt2, which are not known to us.
    when: {x: {min: 4096, max: 65536}, r: {min: 256, max: 4096}, dims: {min: 1, max: 1}, hint: [inner], atomic: false}
    configs:
      - {xblock: 4, num_warps: 4}
  - name: 1d-outer
    evidence: predicted
    source: workload wrt2, the model's picks, cross-compiled with torch 2.14.1
    gpu: MI300X
    triton: "3.8"
    note: This tool's own predicted picks. They are not AMD's values for wrt2, which are not known to us.
    when: {x: {min: 256, max: 16384}, r: {min: 8, max: 256}, dims: {min: 1, max: 1}, hint: [outer], atomic: false}
    configs:
      - {xblock: 4, num_warps: 2}
      - {xblock: 16, num_warps: 4}
