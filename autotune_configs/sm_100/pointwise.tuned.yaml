# Written by inductor-tuner, which will rewrite it. Put your own sets in pointwise.yaml.
format: 1
sets:
  - name: 1d
    evidence: predicted
    source: workload kernels, the model's picks, cross-compiled with torch 2.14.1
    gpu: B200
    triton: "3.8"
    when: {x: {min: 16384, max: 268435456}, dims: {min: 1, max: 1}, atomic: false}
    configs:
      - {xblock: 256, num_warps: 4}
      - {xblock: 512, num_warps: 8}
      - {xblock: 1024, num_warps: 4}
      - {xblock: 4096, num_warps: 16}
  - name: 1d-atomic
    evidence: predicted
    source: workload kernels, the model's picks, cross-compiled with torch 2.14.1
    gpu: B200
    triton: "3.8"
    when: {x: {min: 4194304, max: 134217728}, dims: {min: 1, max: 1}, atomic: true}
    configs:
      - {xblock: 4096, num_warps: 8}
  - name: 2d
    evidence: predicted
    source: workload kernels, the model's picks, cross-compiled with torch 2.14.1
    gpu: B200
    triton: "3.8"
    when: {x: {min: 256, max: 65536}, y: {min: 256, max: 65536}, dims: {min: 2, max: 2}, atomic: false}
    configs:
      - {xblock: 64, yblock: 64, num_warps: 8}
  - name: 3d
    evidence: predicted
    source: workload kernels, the model's picks, cross-compiled with torch 2.14.1
    gpu: B200
    triton: "3.8"
    when: {x: {min: 64, max: 2048}, y: {min: 64, max: 2048}, z: {min: 16, max: 1024}, dims: {min: 3, max: 3}, atomic: false}
    configs:
      - {xblock: 64, yblock: 32, zblock: 16, num_warps: 16}
