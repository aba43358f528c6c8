# Written by inductor-tuner, which will rewrite it. Put your own sets in mm.yaml.
format: 1
sets:
  - name: 16bit-n-upto-16-mn-upto-256K
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 16}, k: {max: 4194304}, mn: {max: 262144}}
    configs:
      - {block_m: 64, block_n: 32, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 128, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
  - name: 16bit-n-over-16-mn-upto-256K
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {min: 17, max: 524288}, k: {max: 4194304}, mn: {max: 262144}}
    configs:
      - {block_m: 16, block_n: 32, block_k: 32, num_stages: 5, num_warps: 2, group_m: 8}
      - {block_m: 64, block_n: 32, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 4, group_m: 8}
  - name: 16bit-mn-256K-to-512K
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 524288}, k: {max: 4194304}, mn: {min: 262145, max: 524288}}
    configs:
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 8, group_m: 8}
  - name: 16bit-mn-512K-to-1M
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 524288}, k: {max: 4194304}, mn: {min: 524289, max: 1048576}}
    configs:
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
  - name: 16bit-n-upto-256-k-upto-64-mn-over-1M
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 256}, k: {max: 64}, mn: {min: 1048577, max: 17179869184}}
    configs:
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 2, num_warps: 2, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
  - name: 16bit-n-over-256-k-upto-64-mn-over-1M
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {min: 257, max: 524288}, k: {max: 64}, mn: {min: 1048577, max: 17179869184}}
    configs:
      - {block_m: 64, block_n: 64, block_k: 16, num_stages: 2, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
  - name: 16bit-k-64-to-128-mn-over-1M
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 524288}, k: {min: 65, max: 128}, mn: {min: 1048577, max: 17179869184}}
    configs:
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
  - name: 16bit-m-upto-4K-k-over-128-mn-1M-to-4M
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {max: 4096}, n: {max: 524288}, k: {min: 129, max: 4194304}, mn: {min: 1048577, max: 4194304}}
    configs:
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: 16bit-m-over-4K-k-over-128-mn-1M-to-4M
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {min: 4097, max: 16777216}, n: {max: 524288}, k: {min: 129, max: 4194304}, mn: {min: 1048577, max: 4194304}}
    configs:
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: 16bit-k-128-to-8K-mn-over-4M
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 524288}, k: {min: 129, max: 8192}, mn: {min: 4194305, max: 17179869184}}
    configs:
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: 16bit-k-over-8K-mn-over-4M
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 524288}, k: {min: 8193, max: 4194304}, mn: {min: 4194305, max: 17179869184}}
    configs:
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: fp32-mn-upto-512K
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp32], m: {max: 524288}, n: {max: 262144}, k: {min: 64, max: 262144}, mn: {min: 1024, max: 524288}}
    configs:
      - {block_m: 32, block_n: 32, block_k: 32, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 2, num_warps: 2, group_m: 8}
  - name: fp32-nn-mn-over-512K
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp32], layout: [nn], m: {max: 524288}, n: {max: 262144}, k: {min: 64, max: 262144}, mn: {min: 524289, max: 17179869184}}
    configs:
      - {block_m: 64, block_n: 64, block_k: 32, num_stages: 2, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
  - name: fp32-nt+tn+tt-mn-over-512K
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp32], layout: [nt, tn, tt], m: {max: 524288}, n: {max: 262144}, k: {min: 64, max: 262144}, mn: {min: 524289, max: 17179869184}}
    configs:
      - {block_m: 64, block_n: 64, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
  - name: tf32-mn-upto-1M
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [tf32], m: {max: 262144}, n: {min: 64, max: 262144}, k: {min: 256, max: 262144}, mn: {min: 256, max: 1048576}}
    configs:
      - {block_m: 32, block_n: 32, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 32, block_k: 32, num_stages: 5, num_warps: 8, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
  - name: tf32-mn-over-1M
    evidence: measured
    source: replay of a100_inductor_mm.csv
    gpu: A100 SXM 80GB
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [tf32], m: {max: 262144}, n: {min: 64, max: 262144}, k: {min: 256, max: 262144}, mn: {min: 1048577, max: 17179869184}}
    configs:
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
