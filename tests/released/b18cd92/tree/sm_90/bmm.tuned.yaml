# Written by inductor-tuner, which will rewrite it. Put your own sets in bmm.yaml.
format: 1
sets:
  - name: 16bit
    evidence: measured
    source: replay of h200_other_gemms.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {dtype: [fp16, bf16], m: {max: 32768}, n: {min: 16, max: 8192}, k: {min: 16, max: 8192}, mn: {min: 32}, batch: {min: 2, max: 2048}}
    configs:
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 8, group_m: 8}
