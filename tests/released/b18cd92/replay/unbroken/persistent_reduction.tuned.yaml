# Written by inductor-tuner, which will rewrite it. Put your own sets in persistent_reduction.yaml.
format: 1
sets:
  - name: 1d-inner
    evidence: measured
    source: replay of h200_subset.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    when: {x: {max: 524288}, r: {max: 512}, dims: {min: 1, max: 1}, hint: [inner], atomic: false}
    configs:
      - {xblock: 2, num_warps: 2}
      - {xblock: 8, num_warps: 2}
