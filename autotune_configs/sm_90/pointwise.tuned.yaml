# Written by inductor-tuner, which will rewrite it. Put your own sets in pointwise.yaml.
format: 2
sets:
  - name: 1d
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {min: 32769, max: 67108864}, dims: {min: 1, max: 1}, atomic: false}
    within:
      - {x: {min: 32769, max: 65536}}
      - {x: {min: 1048577, max: 2097152}}
      - {x: {min: 131073, max: 262144}}
      - {x: {min: 8388609, max: 67108864}}
    configs:
      - {xblock: 1024, num_warps: 2}
      - {xblock: 1024, num_warps: 4}
  - name: plain-1d-4096
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    mode: plain
    when: {x: {min: 33554433, max: 67108864}, dims: {min: 1, max: 1}, atomic: false, accesses: {min: 3, max: 3}}
    configs:
      - {xblock: 4096, num_warps: 8}
  - name: 1d-atomic
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {min: 16777217, max: 33554432}, dims: {min: 1, max: 1}, atomic: true}
    configs:
      - {xblock: 1024, num_warps: 4}
  - name: 2d
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {min: 513, max: 16384}, y: {min: 513, max: 16384}, dims: {min: 2, max: 2}, atomic: false}
    within:
      - {x: {min: 513, max: 1024}, y: {min: 8193, max: 16384}}
      - {x: {min: 8193, max: 16384}, y: {min: 513, max: 1024}}
      - {x: {min: 2049, max: 4096}, y: {min: 2049, max: 4096}}
    configs:
      - {xblock: 64, yblock: 256, num_warps: 4}
  - name: plain-2d-64x128
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    mode: plain
    when: {x: {min: 513, max: 16384}, y: {min: 513, max: 16384}, dims: {min: 2, max: 2}, atomic: false, accesses: {min: 2, max: 2}}
    within:
      - {x: {min: 513, max: 1024}, y: {min: 8193, max: 16384}}
      - {x: {min: 8193, max: 16384}, y: {min: 513, max: 1024}}
      - {x: {min: 2049, max: 4096}, y: {min: 2049, max: 4096}}
    configs:
      - {xblock: 64, yblock: 128, num_warps: 2}
  - name: 2d-atomic
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {min: 513, max: 1024}, y: {min: 8193, max: 16384}, dims: {min: 2, max: 2}, atomic: true}
    configs:
      - {xblock: 1024, yblock: 1, num_warps: 4}
  - name: 3d
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {x: {min: 129, max: 512}, y: {min: 129, max: 512}, z: {min: 33, max: 256}, dims: {min: 3, max: 3}, atomic: false}
    within:
      - {x: {min: 129, max: 256}, y: {min: 129, max: 256}, z: {min: 129, max: 256}}
      - {x: {min: 257, max: 512}, y: {min: 257, max: 512}, z: {min: 33, max: 64}}
    configs:
      - {xblock: 64, yblock: 16, zblock: 32, num_warps: 8}
  - name: plain-3d-32x16x32
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    mode: plain
    when: {x: {min: 257, max: 512}, y: {min: 257, max: 512}, z: {min: 33, max: 64}, dims: {min: 3, max: 3}, atomic: false, accesses: {min: 4, max: 4}}
    configs:
      - {xblock: 32, yblock: 16, zblock: 32, num_warps: 8}
  - name: plain-3d-32x32x32
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    mode: plain
    when: {x: {min: 129, max: 256}, y: {min: 129, max: 256}, z: {min: 129, max: 256}, dims: {min: 3, max: 3}, atomic: false, accesses: {min: 4, max: 4}}
    configs:
      - {xblock: 32, yblock: 32, zblock: 32, num_warps: 8}
