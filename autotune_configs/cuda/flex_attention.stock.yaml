# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, flex_attn_fwd_autotune_configs, digest 8ac853df
    configs:
      - {block_m: 128, block_n: 64, num_stages: 3, num_warps: 4}
      - {block_m: 128, block_n: 128, num_stages: 3, num_warps: 4}
      - {block_m: 128, block_n: 128, num_stages: 2, num_warps: 8}
      - {block_m: 128, block_n: 128, num_stages: 1, num_warps: 8}
      - {block_m: 64, block_n: 128, num_stages: 3, num_warps: 4}
      - {block_m: 64, block_n: 64, num_stages: 3, num_warps: 4}
