# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock-2d
    evidence: imported
    source: torch 2.14.1, digest bae803b8
    note: Only the entries that are constants; Inductor computes the others.
    when: {dims: {min: 2, max: 2}}
    configs:
      - {xblock: 32, yblock: 32}
      - {xblock: 64, yblock: 64}
      - {xblock: 256, yblock: 16}
      - {xblock: 16, yblock: 256}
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
