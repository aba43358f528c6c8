# Written by inductor-tuner, which will rewrite it. Put your own sets in mm.yaml.
format: 1
sets:
  - name: 16bit
    evidence: measured
    source: replay of h200_subset.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    when: {dtype: [fp16, bf16], m: {max: 16384}, n: {min: 1024, max: 65536}, k: {min: 256, max: 32768}, mn: {min: 4096}}
    configs:
      - {block_m: 16, block_n: 16, block_k: 256, num_stages: 5, num_warps: 1, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 8, group_m: 8}
