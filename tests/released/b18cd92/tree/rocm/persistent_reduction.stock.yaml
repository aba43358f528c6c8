# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, digest 07d374e5
    note: Only the entries that are constants; Inductor computes the others.
    configs:
      - {xblock: 1}
      - {xblock: 4}
      - {xblock: 8}
      - {xblock: 16}
      - {xblock: 32}
      - {xblock: 64}
      - {xblock: 128}
      - {xblock: 256}
