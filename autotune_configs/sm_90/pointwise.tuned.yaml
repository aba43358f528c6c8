# Written by inductor-tuner, which will rewrite it. Put your own sets in pointwise.yaml.
format: 1
sets:
  - name: 1d
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {min: 16384, max: 268435456}, dims: {min: 1, max: 1}, atomic: false}
    configs:
      - {xblock: 1024, num_warps: 2}
      - {xblock: 1024, num_warps: 4}
  - name: 1d-atomic
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {min: 8388608, max: 134217728}, dims: {min: 1, max: 1}, atomic: true}
    configs:
      - {xblock: 1024, num_warps: 4}
  - name: 2d
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {min: 256, max: 65536}, y: {min: 256, max: 65536}, dims: {min: 2, max: 2}, atomic: false}
    configs:
      - {xblock: 64, yblock: 64, num_warps: 8}
      - {xblock: 64, yblock: 256, num_warps: 4}
  - name: 2d-atomic
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {min: 256, max: 4096}, y: {min: 4096, max: 65536}, dims: {min: 2, max: 2}, atomic: true}
    configs:
      - {xblock: 1024, yblock: 1, num_warps: 4}
  - name: 3d
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {min: 64, max: 2048}, y: {min: 64, max: 2048}, z: {min: 16, max: 1024}, dims: {min: 3, max: 3}, atomic: false}
    configs:
      - {xblock: 64, yblock: 16, zblock: 32, num_warps: 8}
      - {xblock: 512, yblock: 2, zblock: 1, num_warps: 4}
