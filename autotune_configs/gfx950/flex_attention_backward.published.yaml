# Winners that were measured and published by others. Nobody has timed them with this tool.
format: 2
sets:
  - name: bf16-head64-plain
    evidence: imported
    source: https://github.com/pytorch/pytorch/pull/194151
    note: 1.55x to 2.31x as fast as torch 2.14's default.
    mode: plain
    when: {dtype: [bf16], qk_dim: {min: 64, max: 64}, v_dim: {min: 64, max: 64}}
    configs:
      - {block_m1: 32, block_n1: 128, block_m2: 128, block_n2: 32, num_stages: 2, num_warps: 4}
  - name: bf16-head64
    evidence: imported
    source: https://github.com/pytorch/pytorch/pull/194151
    note: 1.55x to 2.31x as fast as torch 2.14's default.
    when: {dtype: [bf16], qk_dim: {min: 64, max: 64}, v_dim: {min: 64, max: 64}}
    configs:
      - {block_m1: 32, block_n1: 128, block_m2: 128, block_n2: 32, num_stages: 2, num_warps: 4}
  - name: bf16-head128-plain
    evidence: imported
    source: https://github.com/pytorch/pytorch/pull/194151
    note: 1.14x to 1.41x as fast as torch 2.14's default.
    mode: plain
    when: {dtype: [bf16], qk_dim: {min: 128, max: 128}, v_dim: {min: 128, max: 128}}
    configs:
      - {block_m1: 32, block_n1: 128, block_m2: 128, block_n2: 32, num_stages: 2, num_warps: 4}
  - name: bf16-head128
    evidence: imported
    source: https://github.com/pytorch/pytorch/pull/194151
    note: 1.14x to 1.41x as fast as torch 2.14's default.
    when: {dtype: [bf16], qk_dim: {min: 128, max: 128}, v_dim: {min: 128, max: 128}}
    configs:
      - {block_m1: 32, block_n1: 128, block_m2: 128, block_n2: 32, num_stages: 2, num_warps: 4}
