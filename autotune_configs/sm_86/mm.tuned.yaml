# Written by inductor-tuner, which will rewrite it. Put your own sets in mm.yaml.
format: 1
sets:
  - name: 16bit-nn+nt
    evidence: predicted
    source: workload default, the model's picks, cross-compiled with torch 2.14.1
    gpu: A10G
    triton: "3.8"
    when: {dtype: [fp16, bf16], layout: [nn, nt], m: {max: 65536}, n: {min: 256, max: 262144}, k: {min: 256, max: 65536}, mn: {max: 1073741824}}
    configs:
      - {block_m: 16, block_n: 64, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 64, num_stages: 2, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
  - name: 16bit-tn+tt
    evidence: predicted
    source: workload default, the model's picks, cross-compiled with torch 2.14.1
    gpu: A10G
    triton: "3.8"
    when: {dtype: [fp16, bf16], layout: [tn, tt], m: {max: 65536}, n: {min: 256, max: 262144}, k: {min: 256, max: 65536}, mn: {max: 1073741824}}
    configs:
      - {block_m: 64, block_n: 64, block_k: 32, num_stages: 2, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
