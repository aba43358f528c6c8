# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, conv_configs, digest 8dc2c7c0
    configs:
      - {block_m: 64, block_n: 256, block_k: 16, num_stages: 2, num_warps: 4}
      - {block_m: 256, block_n: 64, block_k: 16, num_stages: 2, num_warps: 4}
      - {block_m: 1024, block_n: 16, block_k: 16, num_stages: 1, num_warps: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 2, num_warps: 8}
      - {block_m: 64, block_n: 64, block_k: 32, num_stages: 2, num_warps: 4}
      - {block_m: 64, block_n: 256, block_k: 32, num_stages: 2, num_warps: 8}
      - {block_m: 256, block_n: 64, block_k: 32, num_stages: 2, num_warps: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 8}
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 4, num_warps: 4}
      - {block_m: 128, block_n: 64, block_k: 64, num_stages: 4, num_warps: 4}
      - {block_m: 256, block_n: 128, block_k: 64, num_stages: 2, num_warps: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 2, num_warps: 8}
      - {block_m: 128, block_n: 128, block_k: 128, num_stages: 2, num_warps: 8}
      - {block_m: 128, block_n: 128, block_k: 128, num_stages: 3, num_warps: 8}
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 4, num_warps: 4}
      - {block_m: 256, block_n: 128, block_k: 128, num_stages: 2, num_warps: 8}
      - {block_m: 128, block_n: 256, block_k: 128, num_stages: 2, num_warps: 8}
