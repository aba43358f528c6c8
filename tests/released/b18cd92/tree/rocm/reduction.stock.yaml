# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, digest 0ceb25aa
    note: Only the entries that are constants; Inductor computes the others.
    configs:
      - {xblock: 64, rblock: 64}
      - {xblock: 8, rblock: 512}
      - {xblock: 64, rblock: 4, num_warps: 8}
      - {xblock: 1024, rblock: 8, num_warps: 4, waves_per_eu: 2}
      - {xblock: 512, rblock: 8, num_warps: 4, waves_per_eu: 1}
