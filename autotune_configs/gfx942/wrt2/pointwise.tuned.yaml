# Written by inductor-tuner, which will rewrite it. Put your own sets in pointwise.yaml.
format: 1
workload: wrt2
sets:
  - name: 1d
    evidence: predicted
    source: workload wrt2, the model's picks, cross-compiled with torch 2.14.1
    gpu: MI300X
    triton: "3.8"
    note: This tool's own predicted picks. They are not AMD's values for wrt2, which are not known to us.
    when: {x: {min: 8388608, max: 268435456}, dims: {min: 1, max: 1}, atomic: false}
    configs:
      - {xblock: 4096, num_warps: 4}
  - name: 1d-atomic
    evidence: predicted
    source: workload wrt2, the model's picks, cross-compiled with torch 2.14.1
    gpu: MI300X
    triton: "3.8"
    note: This tool's own predicted picks. They are not AMD's values for wrt2, which are not known to us.
    when: {x: {min: 4194304, max: 134217728}, dims: {min: 1, max: 1}, atomic: true}
    configs:
      - {xblock: 4096, num_warps: 4}
