# Inductor's own list, written by `inductor-tuner import`.
format: 1
sets:
  - name: stock
    evidence: imported
    source: torch 2.14.1, mm_configs, digest a8e3a6a6
    configs:
      - {block_m: 16, block_n: 16, block_k: 256, num_stages: 2, num_warps: 4, group_m: 4, waves_per_eu: 2, matrix_instr_nonkdim: 16}
      - {block_m: 32, block_n: 16, block_k: 256, num_stages: 2, num_warps: 4, group_m: 4, matrix_instr_nonkdim: 16}
      - {block_m: 32, block_n: 32, block_k: 16, num_stages: 2, num_warps: 4, group_m: 8, waves_per_eu: 2, matrix_instr_nonkdim: 16}
      - {block_m: 32, block_n: 32, block_k: 128, num_stages: 2, num_warps: 4, group_m: 8, matrix_instr_nonkdim: 16}
      - {block_m: 32, block_n: 64, block_k: 64, num_stages: 2, num_warps: 4, group_m: 8, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 16, block_k: 128, num_stages: 2, num_warps: 4, group_m: 8, waves_per_eu: 2, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 32, block_k: 32, num_stages: 2, num_warps: 4, group_m: 8, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 32, block_k: 64, num_stages: 2, num_warps: 4, group_m: 8, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 32, block_k: 64, num_stages: 2, num_warps: 8, group_m: 8, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 32, block_k: 128, num_stages: 2, num_warps: 4, group_m: 8, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 64, block_k: 16, num_stages: 2, num_warps: 4, group_m: 8, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 64, block_k: 64, num_stages: 2, num_warps: 4, group_m: 4, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 2, num_warps: 8, group_m: 16, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 64, block_k: 256, num_stages: 2, num_warps: 8, group_m: 4, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 2, num_warps: 4, group_m: 4, waves_per_eu: 2, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 2, num_warps: 8, group_m: 8, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 2, num_warps: 8, group_m: 4, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 2, num_warps: 8, group_m: 4, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 32, block_k: 32, num_stages: 2, num_warps: 4, group_m: 8, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 32, block_k: 64, num_stages: 2, num_warps: 4, group_m: 8, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 2, num_warps: 4, group_m: 8, waves_per_eu: 2, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 64, block_k: 64, num_stages: 2, num_warps: 4, group_m: 16, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 64, block_k: 128, num_stages: 2, num_warps: 8, group_m: 4, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 2, num_warps: 4, group_m: 16, waves_per_eu: 2, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 2, num_warps: 8, group_m: 16, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 2, num_warps: 8, group_m: 16, waves_per_eu: 2, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 2, num_warps: 4, group_m: 16, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 2, num_warps: 8, group_m: 8, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 128, block_k: 128, num_stages: 2, num_warps: 8, group_m: 16, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 256, block_k: 32, num_stages: 2, num_warps: 4, group_m: 16, waves_per_eu: 2, matrix_instr_nonkdim: 16}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 2, num_warps: 8, group_m: 4, matrix_instr_nonkdim: 16}
      - {block_m: 256, block_n: 64, block_k: 64, num_stages: 2, num_warps: 8, group_m: 4, matrix_instr_nonkdim: 16}
      - {block_m: 256, block_n: 128, block_k: 32, num_stages: 2, num_warps: 4, group_m: 4, waves_per_eu: 2, matrix_instr_nonkdim: 16}
      - {block_m: 256, block_n: 128, block_k: 32, num_stages: 2, num_warps: 8, group_m: 16, matrix_instr_nonkdim: 16}
      - {block_m: 256, block_n: 128, block_k: 64, num_stages: 2, num_warps: 8, group_m: 4, matrix_instr_nonkdim: 16}
      - {block_m: 256, block_n: 256, block_k: 64, num_stages: 2, num_warps: 8, group_m: 4, matrix_instr_nonkdim: 16}
