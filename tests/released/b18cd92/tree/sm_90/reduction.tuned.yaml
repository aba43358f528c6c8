# Written by inductor-tuner, which will rewrite it. Put your own sets in reduction.yaml.
format: 1
sets:
  - name: 1d-inner
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {max: 32768}, r: {min: 512, max: 32768}, dims: {min: 1, max: 1}, hint: [inner], atomic: false}
    configs:
      - {xblock: 1, rblock: 2048, num_warps: 16}
      - {xblock: 1, rblock: 4096, num_warps: 4}
      - {xblock: 1, rblock: 8192, num_warps: 16}
      - {xblock: 16, rblock: 256, num_warps: 16}
  - name: 1d-outer
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {min: 256, max: 524288}, r: {min: 32, max: 1024}, dims: {min: 1, max: 1}, hint: [outer], atomic: false}
    configs:
      - {xblock: 8, rblock: 128, num_warps: 8}
      - {xblock: 16, rblock: 32, num_warps: 4}
      - {xblock: 64, rblock: 32, num_warps: 1}
      - {xblock: 128, rblock: 16, num_warps: 2}
