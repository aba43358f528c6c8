# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, depthwise_conv_configs, digest 29e2b0e7
    configs:
      - {block_n: 16, block_l: 32, block_c: 32, num_stages: 4, num_warps: 8}
      - {block_n: 16, block_l: 32, block_c: 32, num_stages: 4, num_warps: 4}
      - {block_n: 32, block_l: 32, block_c: 32, num_stages: 5, num_warps: 8}
      - {block_n: 32, block_l: 32, block_c: 32, num_stages: 4, num_warps: 4}
      - {block_n: 16, block_l: 64, block_c: 32, num_stages: 4, num_warps: 8}
      - {block_n: 16, block_l: 64, block_c: 32, num_stages: 4, num_warps: 4}
      - {block_n: 32, block_l: 64, block_c: 32, num_stages: 3, num_warps: 8}
      - {block_n: 16, block_l: 256, block_c: 32, num_stages: 5, num_warps: 8}
      - {block_n: 16, block_l: 256, block_c: 32, num_stages: 4, num_warps: 4}
      - {block_n: 32, block_l: 256, block_c: 32, num_stages: 3, num_warps: 8}
      - {block_n: 16, block_l: 32, block_c: 64, num_stages: 4, num_warps: 8}
      - {block_n: 16, block_l: 32, block_c: 64, num_stages: 4, num_warps: 4}
      - {block_n: 16, block_l: 64, block_c: 64, num_stages: 3, num_warps: 8}
      - {block_n: 16, block_l: 32, block_c: 128, num_stages: 3, num_warps: 8}
      - {block_n: 16, block_l: 32, block_c: 128, num_stages: 3, num_warps: 4}
