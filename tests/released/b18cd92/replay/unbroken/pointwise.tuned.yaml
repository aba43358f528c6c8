# Written by inductor-tuner, which will rewrite it. Put your own sets in pointwise.yaml.
format: 1
sets:
  - name: 1d
    evidence: measured
    source: replay of h200_subset.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    when: {x: {min: 16384, max: 268435456}, dims: {min: 1, max: 1}, atomic: false}
    configs:
      - {xblock: 1024, num_warps: 4}
      - {xblock: 1024, num_warps: 8}
  - name: 2d
    evidence: measured
    source: replay of h200_subset.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    when: {x: {min: 1024, max: 16384}, y: {min: 1024, max: 16384}, dims: {min: 2, max: 2}, atomic: false}
    configs:
      - {xblock: 64, yblock: 512, num_warps: 8}
      - {xblock: 1024, yblock: 1, num_warps: 4}
