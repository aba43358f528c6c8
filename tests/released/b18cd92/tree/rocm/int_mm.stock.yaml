# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, int8_mm_configs, digest 38960739
    configs:
      - {block_m: 64, block_n: 64, block_k: 32, num_stages: 2, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 64, block_n: 32, block_k: 32, num_stages: 5, num_warps: 8, group_m: 8}
      - {block_m: 32, block_n: 64, block_k: 32, num_stages: 5, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 2, num_warps: 8, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 128, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 256, block_n: 128, block_k: 128, num_stages: 3, num_warps: 8, group_m: 8}
