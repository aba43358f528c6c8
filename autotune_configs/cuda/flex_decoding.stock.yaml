# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, flex_decode_autotune_configs, digest 429da64e
    configs:
      - {block_n: 64, num_stages: 3, num_warps: 2}
      - {block_n: 32, num_stages: 3, num_warps: 2}
      - {block_n: 128, num_stages: 3, num_warps: 2}
