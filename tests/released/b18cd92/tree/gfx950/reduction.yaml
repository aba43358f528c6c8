format: 1
sets:
  - name: outer
    evidence: predicted
    source: made up for a test
    when: {r: {min: 64, max: 4096}, hint: [outer, outer_tiny, default]}
    unless: [{x: {max: 16}, hint: default}]
    configs:
      - {xblock: 64, rblock: 128, num_warps: 8, waves_per_eu: 1}
