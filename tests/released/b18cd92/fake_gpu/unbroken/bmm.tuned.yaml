# Written by inductor-tuner, which will rewrite it. Put your own sets in bmm.yaml.
format: 1
sets:
  - name: 16bit
    evidence: measured
    source: workload shapes.csv, torch 2.14.1
    gpu: MI300X
    triton: "3.8"
    when: {dtype: [fp16, bf16], m: {min: 128, max: 4096}, n: {min: 128, max: 4096}, k: {min: 64, max: 2048}, batch: {min: 2, max: 64}}
    configs:
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
