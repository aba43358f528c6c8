# Written by hand. With reduction.yaml, it has every trait and knob of the generated kernels.
format: 1
sets:
  - name: three-dims
    evidence: measured
    source: made up for a test
    gpu: MI355X
    triton: "3.8"
    when: {x: {min: 64, max: 1024}, y: {min: 64}, z: {max: 256}, dims: 3, atomic: false}
    unless: [{z: {max: 16}}]
    configs:
      - {xblock: 32, yblock: 8, zblock: 4, num_warps: 4, num_stages: 2, waves_per_eu: 2}
  - name: atomics
    evidence: imported
    source: made up for a test
    note: It leaves the warps to Inductor's rule.
    when: {dims: {max: 1}, atomic: true}
    configs:
      - {xblock: 512}
