# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, digest 8b2f446b
    note: Only the entries that are constants; Inductor computes the others.
    configs:
      - {xblock: 64, rblock: 64}
      - {xblock: 8, rblock: 512}
      - {xblock: 64, rblock: 4, num_warps: 8}
