# Written by inductor-tuner, which will rewrite it. Put your own sets in reduction.yaml.
format: 1
sets:
  - name: 1d-default
    evidence: predicted
    source: workload kernels, the model's picks, cross-compiled with torch 2.14.1
    gpu: RX 7900 XTX
    triton: "3.8"
    when: {x: {min: 1024, max: 16384}, r: {min: 128, max: 32768}, dims: {min: 1, max: 1}, hint: [default], atomic: false}
    configs:
      - {xblock: 64, rblock: 256, num_warps: 16}
      - {xblock: 64, rblock: 512, num_warps: 8}
  - name: 1d-inner
    evidence: predicted
    source: workload kernels, the model's picks, cross-compiled with torch 2.14.1
    gpu: RX 7900 XTX
    triton: "3.8"
    when: {x: {max: 32768}, r: {min: 512, max: 32768}, dims: {min: 1, max: 1}, hint: [inner], atomic: false}
    configs:
      - {xblock: 1, rblock: 4096, num_warps: 8}
      - {xblock: 1, rblock: 8192, num_warps: 4}
      - {xblock: 1, rblock: 8192, num_warps: 16}
  - name: 1d-outer
    evidence: predicted
    source: workload kernels, the model's picks, cross-compiled with torch 2.14.1
    gpu: RX 7900 XTX
    triton: "3.8"
    when: {x: {min: 16384, max: 262144}, r: {min: 64, max: 2048}, dims: {min: 1, max: 1}, hint: [outer], atomic: false}
    configs:
      - {xblock: 64, rblock: 512, num_warps: 8, waves_per_eu: 2}
