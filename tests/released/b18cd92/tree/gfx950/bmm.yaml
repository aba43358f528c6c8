# Written by hand, with every trait that a GEMM's `when` can test and every knob.
format: 1
sets:
  - name: every-trait
    evidence: measured
    source: made up for a test
    gpu: MI355X
    triton: "3.8"
    note: 'A note with "quotes", a colon: and a naïve # sign.'
    when:
      dtype: [fp16, bfloat16]
      layout: [nn, nt]
      m: {min: 64, max: 4096}
      n: {min: 64}
      k: {max: 4096}
      mn: {min: 16384, max: 8388608}
      batch: {min: 2, max: 64}
      m_aligned: true
      n_aligned: true
      k_aligned: true
    unless:
      - {m: 512, layout: nt}
      - {dtype: fp16, k: {min: 2048}}
    configs:
      - {block_m: 128, block_n: 64, block_k: 64, num_stages: 2, num_warps: 4, group_m: 4, waves_per_eu: 2, matrix_instr_nonkdim: 16}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 2, num_warps: 4}
  - name: ragged
    evidence: predicted
    source: made up for a test
    when: {k_aligned: false}
    configs:
      - {block_m: 32, block_n: 128, block_k: 32, num_stages: 1, num_warps: 2, group_m: 1}
