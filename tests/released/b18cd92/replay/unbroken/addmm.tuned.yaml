# Written by inductor-tuner, which will rewrite it. Put your own sets in addmm.yaml.
format: 1
sets:
  - name: 16bit
    evidence: measured
    source: replay of h200_subset.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    when: {dtype: [fp16, bf16], m: {max: 4096}, n: {min: 256, max: 2048}, k: {min: 1024, max: 8192}, mn: {min: 1024}}
    configs:
      - {block_m: 16, block_n: 32, block_k: 256, num_stages: 4, num_warps: 2, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 4, num_warps: 4, group_m: 8}
