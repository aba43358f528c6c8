# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, mm_configs, digest e9e9468d
    configs:
      - {block_m: 32, block_n: 32, block_k: 16, num_stages: 1, num_warps: 2, group_m: 8}
      - {block_m: 32, block_n: 32, block_k: 128, num_stages: 2, num_warps: 4, group_m: 8}
      - {block_m: 32, block_n: 64, block_k: 32, num_stages: 5, num_warps: 8, group_m: 8}
      - {block_m: 64, block_n: 32, block_k: 32, num_stages: 5, num_warps: 8, group_m: 8}
      - {block_m: 64, block_n: 32, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 16, num_stages: 2, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 32, num_stages: 2, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 2, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 128, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
