# Written by inductor-tuner, which will rewrite it. Put your own sets in mm.yaml.
format: 1
sets:
  - name: 16bit-mn-upto-512K
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {dtype: [fp16, bf16], m: {max: 65536}, n: {min: 256, max: 262144}, k: {min: 256, max: 65536}, mn: {max: 524288}}
    configs:
      - {block_m: 16, block_n: 16, block_k: 256, num_stages: 5, num_warps: 1, group_m: 8}
      - {block_m: 16, block_n: 64, block_k: 256, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 16, block_n: 256, block_k: 128, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
  - name: 16bit-mn-over-512K
    evidence: measured
    source: replay of h200_mm_and_loops.csv.gz
    gpu: H200 SXM
    triton: "3.6"
    note: Measured in December 2026 with torch 2.11.0; see recordings/README.md.
    when: {dtype: [fp16, bf16], m: {max: 65536}, n: {min: 256, max: 262144}, k: {min: 256, max: 65536}, mn: {min: 524289, max: 1073741824}}
    configs:
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
  - name: 16bit-m-upto-128-mn-upto-512K
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp16, bf16], m: {max: 128}, n: {max: 524288}, k: {max: 4194304}, mn: {max: 524288}}
    configs:
      - {block_m: 64, block_n: 32, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 128, num_stages: 4, num_warps: 8, group_m: 8}
  - name: 16bit-m-over-128-mn-upto-512K
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp16, bf16], m: {min: 129, max: 16777216}, n: {max: 524288}, k: {max: 4194304}, mn: {max: 524288}}
    configs:
      - {block_m: 64, block_n: 32, block_k: 32, num_stages: 5, num_warps: 8, group_m: 8}
      - {block_m: 64, block_n: 32, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 4, num_warps: 4, group_m: 8}
  - name: 16bit-k-upto-128-mn-512K-to-1M
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 524288}, k: {max: 128}, mn: {min: 524289, max: 1048576}}
    configs:
      - {block_m: 32, block_n: 64, block_k: 32, num_stages: 5, num_warps: 8, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: 16bit-k-over-128-mn-512K-to-1M
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 524288}, k: {min: 129, max: 4194304}, mn: {min: 524289, max: 1048576}}
    configs:
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 128, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 128, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 4, group_m: 8}
  - name: 16bit-k-upto-1K-mn-1M-to-2M-k-aligned
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 524288}, k: {max: 1024}, mn: {min: 1048577, max: 2097152}, k_aligned: true}
    configs:
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: 16bit-m-upto-32K-k-upto-1K-mn-over-2M-k-aligned
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {max: 32768}, n: {max: 524288}, k: {max: 1024}, mn: {min: 2097153, max: 17179869184}, k_aligned: true}
    configs:
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: 16bit-m-32K-to-64K-k-upto-1K-mn-over-2M-k-aligned
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {min: 32769, max: 65536}, n: {max: 524288}, k: {max: 1024}, mn: {min: 2097153, max: 17179869184}, k_aligned: true}
    configs:
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: 16bit-m-over-64K-n-upto-64-k-upto-1K-mn-over-2M-k-aligned
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp16, bf16], m: {min: 65537, max: 16777216}, n: {max: 64}, k: {max: 1024}, mn: {min: 2097153, max: 17179869184}, k_aligned: true}
    configs:
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 2, num_warps: 2, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 8, group_m: 8}
  - name: 16bit-m-over-64K-n-over-64-k-upto-1K-mn-over-2M-k-aligned
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {min: 65537, max: 16777216}, n: {min: 65, max: 524288}, k: {max: 1024}, mn: {min: 2097153, max: 17179869184}, k_aligned: true}
    configs:
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: 16bit-k-over-1K-mn-over-1M-k-aligned
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 524288}, k: {min: 1025, max: 4194304}, mn: {min: 1048577, max: 17179869184}, k_aligned: true}
    configs:
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: 16bit-k-upto-64-mn-over-1M-k-unaligned
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 524288}, k: {max: 64}, mn: {min: 1048577, max: 17179869184}, k_aligned: false}
    configs:
      - {block_m: 64, block_n: 64, block_k: 16, num_stages: 2, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 64, block_k: 128, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
  - name: 16bit-n-upto-256-k-64-to-256-mn-over-1M-k-unaligned
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 256}, k: {min: 65, max: 256}, mn: {min: 1048577, max: 17179869184}, k_aligned: false}
    configs:
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 128, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: 16bit-n-over-256-k-64-to-256-mn-over-1M-k-unaligned
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x128x128 s4 w8 g8, 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {min: 257, max: 524288}, k: {min: 65, max: 256}, mn: {min: 1048577, max: 17179869184}, k_aligned: false}
    configs:
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 2, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 128, num_stages: 4, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: 16bit-k-over-256-mn-over-1M-k-unaligned
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 128x256x64 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [fp16, bf16], m: {max: 16777216}, n: {max: 524288}, k: {min: 257, max: 4194304}, mn: {min: 1048577, max: 17179869184}, k_aligned: false}
    configs:
      - {block_m: 64, block_n: 128, block_k: 64, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 3, num_warps: 8, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 64, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 256, block_k: 64, num_stages: 4, num_warps: 8, group_m: 8}
  - name: fp32
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed.
    when: {dtype: [fp32], m: {min: 512, max: 262144}, n: {min: 512, max: 131072}, k: {min: 256, max: 65536}, mn: {max: 17179869184}}
    configs:
      - {block_m: 64, block_n: 64, block_k: 32, num_stages: 2, num_warps: 4, group_m: 8}
      - {block_m: 64, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 2, num_warps: 2, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 3, num_warps: 4, group_m: 8}
  - name: tf32
    evidence: measured
    source: replay of h100_inductor_mm.csv
    gpu: H100 SXM
    triton: "3.0"
    note: "From 2024 recordings (AlnisM/autoheuristic-datasets) of at most 29 configs, none with a tile over 128. The exact part and Triton 3.0 are assumed. Not measured: 16x128x128 s4 w8 g8, kept from stock as the model favours what the recording lacks."
    when: {dtype: [tf32], m: {max: 65536}, n: {min: 256, max: 262144}, k: {min: 256, max: 131072}, mn: {min: 65536, max: 4294967296}}
    configs:
      - {block_m: 16, block_n: 64, block_k: 128, num_stages: 5, num_warps: 4, group_m: 8}
      - {block_m: 32, block_n: 32, block_k: 128, num_stages: 2, num_warps: 4, group_m: 8}
      - {block_m: 128, block_n: 64, block_k: 32, num_stages: 2, num_warps: 2, group_m: 8}
      - {block_m: 128, block_n: 128, block_k: 32, num_stages: 4, num_warps: 4, group_m: 8}
      - {block_m: 16, block_n: 128, block_k: 128, num_stages: 4, num_warps: 8, group_m: 8}
