# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, digest e4eda5da
    note: Only the entries that are constants; Inductor computes the others.
    configs:
      - {xblock: 1}
      - {xblock: 8}
      - {xblock: 32}
      - {xblock: 128}
