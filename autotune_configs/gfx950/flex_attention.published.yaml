# Winners that were measured and published by others. Nobody has timed them with this tool.
format: 2
sets:
  - name: 16bit-head64-plain
    evidence: imported
    source: https://github.com/pytorch/pytorch/pull/176676
    note: Two stages are up to 1.26x as fast as one on an MI350X. The other knobs are torch 2.14's default.
    mode: plain
    when: {dtype: [fp16, bf16], qk_dim: {min: 64, max: 64}, v_dim: {min: 64, max: 64}}
    configs:
      - {block_m: 128, block_n: 64, num_stages: 2, num_warps: 4}
  - name: 16bit-head64
    evidence: imported
    source: https://github.com/pytorch/pytorch/pull/176676
    note: Two stages are up to 1.26x as fast as one on an MI350X. The other knobs are torch 2.14's default.
    when: {dtype: [fp16, bf16], qk_dim: {min: 64, max: 64}, v_dim: {min: 64, max: 64}}
    configs:
      - {block_m: 128, block_n: 64, num_stages: 2, num_warps: 4}
  - name: 16bit-head128-plain
    evidence: imported
    source: https://github.com/pytorch/pytorch/pull/180720
    note: Four warps are 1.6x to 2x as fast as eight on an MI350X. The other knobs are torch 2.14's default.
    mode: plain
    when: {dtype: [fp16, bf16], qk_dim: {min: 128, max: 128}, v_dim: {min: 128, max: 128}}
    configs:
      - {block_m: 128, block_n: 64, num_stages: 2, num_warps: 4}
  - name: 16bit-head128
    evidence: imported
    source: https://github.com/pytorch/pytorch/pull/180720
    note: Four warps are 1.6x to 2x as fast as eight on an MI350X. The other knobs are torch 2.14's default.
    when: {dtype: [fp16, bf16], qk_dim: {min: 128, max: 128}, v_dim: {min: 128, max: 128}}
    configs:
      - {block_m: 128, block_n: 64, num_stages: 2, num_warps: 4}
