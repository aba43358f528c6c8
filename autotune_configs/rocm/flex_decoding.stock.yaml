# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, flex_decode_autotune_configs, digest b0fe92e4
    configs:
      - {block_n: 32, num_stages: 1, num_warps: 4}
      - {block_n: 64, num_stages: 1, num_warps: 4}
      - {block_n: 128, num_stages: 1, num_warps: 4}
      - {block_n: 32, num_stages: 1, num_warps: 8}
      - {block_n: 64, num_stages: 1, num_warps: 8}
      - {block_n: 128, num_stages: 1, num_warps: 8}
