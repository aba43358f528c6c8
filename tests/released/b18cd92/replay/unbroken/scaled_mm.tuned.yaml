# Written by inductor-tuner, which will rewrite it. Put your own sets in scaled_mm.yaml.
format: 1
sets:
  - name: fp8
    evidence: measured
    source: replay of h200_subset.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    when: {dtype: [fp8], m: {min: 1024, max: 16384}, n: {min: 1024, max: 65536}, k: {min: 1024, max: 32768}}
    configs:
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 3, num_warps: 4, group_m: 8}
