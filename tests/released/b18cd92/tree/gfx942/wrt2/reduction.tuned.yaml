# Written by inductor-tuner, which will rewrite it. Put your own sets in reduction.yaml.
format: 1
workload: wrt2
sets:
  - name: 1d-inner
    evidence: predicted
    source: workload wrt2, the model's picks, cross-compiled with torch 2.14.1
    gpu: MI300X
    triton: "3.8"
    note: This tool's own predicted picks. They are not AMD's values for wrt2, which are not known to us.
    when: {x: {min: 1024, max: 32768}, r: {min: 1024, max: 16384}, dims: {min: 1, max: 1}, hint: [inner], atomic: false}
    configs:
      - {xblock: 1, rblock: 4096, num_warps: 4}
  - name: 1d-outer
    evidence: predicted
    source: workload wrt2, the model's picks, cross-compiled with torch 2.14.1
    gpu: MI300X
    triton: "3.8"
    note: This tool's own predicted picks. They are not AMD's values for wrt2, which are not known to us.
    when: {x: {min: 16384, max: 524288}, r: {min: 64, max: 1024}, dims: {min: 1, max: 1}, hint: [outer], atomic: false}
    configs:
      - {xblock: 64, rblock: 256, num_warps: 4, waves_per_eu: 2}
