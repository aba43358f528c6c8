# Written by inductor-tuner, which will rewrite it. Put your own sets in mm.yaml.
format: 1
sets:
  - name: 16bit
    evidence: measured
    source: workload shapes.csv, torch 2.14.1
    gpu: MI300X
    triton: "3.8"
    when: {dtype: [fp16, bf16], m: {min: 128, max: 16384}, n: {min: 256, max: 16384}, k: {min: 256, max: 8192}}
    configs:
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 16, num_stages: 1, num_warps: 2, group_m: 16, matrix_instr_nonkdim: 32, kpack: 2}
