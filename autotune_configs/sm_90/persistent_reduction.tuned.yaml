# Written by inductor-tuner, which will rewrite it. Put your own sets in persistent_reduction.yaml.
format: 1
sets:
  - name: 1d-inner
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {max: 1048576}, r: {max: 4096}, dims: {min: 1, max: 1}, hint: [inner], atomic: false}
    configs:
      - {xblock: 2, num_warps: 1}
      - {xblock: 2, num_warps: 2}
      - {xblock: 4, num_warps: 8}
      - {xblock: 8, num_warps: 2}
  - name: 1d-outer
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {min: 1024, max: 16384}, r: {max: 128}, dims: {min: 1, max: 1}, hint: [outer], atomic: false}
    configs:
      - {xblock: 8, num_warps: 2}
      - {xblock: 32, num_warps: 8}
