# Winners that were measured and published by others. Nobody has timed them with this tool.
format: 2
sets:
  - name: bf16-qk192-v128-plain
    evidence: imported
    source: https://github.com/pytorch/pytorch/issues/180278
    note: 0.577 ms on an A100, against 0.596 for the old default. It is torch 2.14's default.
    mode: plain
    when: {dtype: [bf16], qk_dim: {min: 192, max: 192}, v_dim: {min: 128, max: 128}}
    configs:
      - {block_m: 128, block_n: 32, num_stages: 2, num_warps: 8}
  - name: bf16-qk192-v128
    evidence: imported
    source: https://github.com/pytorch/pytorch/issues/180278
    note: 0.577 ms on an A100, against 0.596 for the old default. It is torch 2.14's default.
    when: {dtype: [bf16], qk_dim: {min: 192, max: 192}, v_dim: {min: 128, max: 128}}
    configs:
      - {block_m: 128, block_n: 32, num_stages: 2, num_warps: 8}
