# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, flex_attn_bwd_autotune_configs, digest ca262781
    configs:
      - {block_m1: 16, block_n1: 32, block_m2: 32, block_n2: 16, num_stages: 1, num_warps: 4}
      - {block_m1: 16, block_n1: 32, block_m2: 32, block_n2: 16, num_stages: 1, num_warps: 4, matrix_instr_nonkdim: 16}
      - {block_m1: 16, block_n1: 64, block_m2: 64, block_n2: 16, num_stages: 1, num_warps: 4}
      - {block_m1: 16, block_n1: 64, block_m2: 64, block_n2: 16, num_stages: 1, num_warps: 4, matrix_instr_nonkdim: 16}
      - {block_m1: 16, block_n1: 128, block_m2: 128, block_n2: 16, num_stages: 1, num_warps: 4}
      - {block_m1: 16, block_n1: 128, block_m2: 128, block_n2: 16, num_stages: 1, num_warps: 4, matrix_instr_nonkdim: 16}
      - {block_m1: 16, block_n1: 128, block_m2: 128, block_n2: 16, num_stages: 1, num_warps: 8}
      - {block_m1: 16, block_n1: 128, block_m2: 128, block_n2: 16, num_stages: 1, num_warps: 8, matrix_instr_nonkdim: 16}
      - {block_m1: 32, block_n1: 32, block_m2: 32, block_n2: 32, num_stages: 1, num_warps: 4}
      - {block_m1: 32, block_n1: 32, block_m2: 32, block_n2: 32, num_stages: 1, num_warps: 4, matrix_instr_nonkdim: 16}
      - {block_m1: 32, block_n1: 64, block_m2: 64, block_n2: 32, num_stages: 1, num_warps: 4}
      - {block_m1: 32, block_n1: 64, block_m2: 64, block_n2: 32, num_stages: 1, num_warps: 4, matrix_instr_nonkdim: 16}
      - {block_m1: 32, block_n1: 128, block_m2: 128, block_n2: 32, num_stages: 1, num_warps: 4}
      - {block_m1: 32, block_n1: 128, block_m2: 128, block_n2: 32, num_stages: 1, num_warps: 4, matrix_instr_nonkdim: 16}
      - {block_m1: 32, block_n1: 128, block_m2: 128, block_n2: 32, num_stages: 1, num_warps: 8}
      - {block_m1: 32, block_n1: 128, block_m2: 128, block_n2: 32, num_stages: 1, num_warps: 8, matrix_instr_nonkdim: 16}
      - {block_m1: 64, block_n1: 64, block_m2: 64, block_n2: 64, num_stages: 1, num_warps: 4}
      - {block_m1: 64, block_n1: 64, block_m2: 64, block_n2: 64, num_stages: 1, num_warps: 4, matrix_instr_nonkdim: 16}
      - {block_m1: 64, block_n1: 128, block_m2: 128, block_n2: 64, num_stages: 1, num_warps: 4}
      - {block_m1: 64, block_n1: 128, block_m2: 128, block_n2: 64, num_stages: 1, num_warps: 4, matrix_instr_nonkdim: 16}
      - {block_m1: 64, block_n1: 128, block_m2: 128, block_n2: 64, num_stages: 1, num_warps: 8}
      - {block_m1: 64, block_n1: 128, block_m2: 128, block_n2: 64, num_stages: 1, num_warps: 8, matrix_instr_nonkdim: 16}
