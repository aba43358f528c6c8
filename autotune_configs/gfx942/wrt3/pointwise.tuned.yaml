# Written by inductor-tuner, which will rewrite it. Put your own sets in pointwise.yaml.
format: 1
workload: wrt3
sets:
  - name: 2d
    evidence: predicted
    source: workload wrt3, the model's picks, cross-compiled with torch 2.14.1
    gpu: MI300X
    triton: "3.8"
    note: This tool's own predicted picks. They are not AMD's values for wrt3, which are not known to us.
    when: {x: {min: 256, max: 65536}, y: {min: 256, max: 65536}, dims: {min: 2, max: 2}, atomic: false}
    configs:
      - {xblock: 64, yblock: 64, num_warps: 4}
  - name: 3d
    evidence: predicted
    source: workload wrt3, the model's picks, cross-compiled with torch 2.14.1
    gpu: MI300X
    triton: "3.8"
    note: This tool's own predicted picks. They are not AMD's values for wrt3, which are not known to us.
    when: {x: {min: 64, max: 2048}, y: {min: 64, max: 2048}, z: {min: 16, max: 1024}, dims: {min: 3, max: 3}, atomic: false}
    configs:
      - {xblock: 64, yblock: 32, zblock: 16, num_warps: 16, waves_per_eu: 2}
