# A variant written by hand, with its workload beside it.
format: 1
workload: shapes.csv
sets:
  - name: everywhere
    evidence: imported
    source: made up for a test
    configs:
      - {block_m: 64, block_n: 32, block_k: 64, num_stages: 2, num_warps: 2, matrix_instr_nonkdim: 16, kpack: 2}
