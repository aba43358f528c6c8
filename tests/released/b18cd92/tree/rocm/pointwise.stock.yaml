# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock-1d
    evidence: imported
    source: torch 2.14.1, digest 9f3ffdeb
    note: Only the entries that are constants; Inductor computes the others.
    when: {dims: {min: 1, max: 1}}
    configs:
      - {xblock: 8192, waves_per_eu: 2}
      - {xblock: 2048, num_warps: 8, num_stages: 2, waves_per_eu: 1}
  - name: stock-1d-atomic
    evidence: imported
    source: torch 2.14.1, digest ae2b92b8
    when: {dims: {min: 1, max: 1}, atomic: true}
    configs:
      - {xblock: 64, num_warps: 1}
  - name: stock-2d
    evidence: imported
    source: torch 2.14.1, digest 286cf3c7
    note: Only the entries that are constants; Inductor computes the others.
    when: {dims: {min: 2, max: 2}}
    configs:
      - {xblock: 32, yblock: 32}
      - {xblock: 64, yblock: 64}
      - {xblock: 256, yblock: 16}
      - {xblock: 16, yblock: 256}
      - {xblock: 64, yblock: 32}
      - {xblock: 128, yblock: 16}
      - {xblock: 128, yblock: 32}
      - {xblock: 32, yblock: 512}
  - name: stock-3d
    evidence: imported
    source: torch 2.14.1, digest 2cb01288
    note: Only the entries that are constants; Inductor computes the others.
    when: {dims: {min: 3, max: 3}}
    configs:
      - {xblock: 16, yblock: 16, zblock: 16}
      - {xblock: 64, yblock: 8, zblock: 8}
      - {xblock: 8, yblock: 64, zblock: 8}
      - {xblock: 8, yblock: 8, zblock: 64}
