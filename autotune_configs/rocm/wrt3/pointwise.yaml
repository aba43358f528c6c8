# These are NOT AMD's numbers: its values for wrt3 are not known to us. `inductor-tuner import` reads them from its fork.
# This file ties the variant to a workload of transposing pointwise kernels and tall GEMMs.
# The sets, this tool's own predicted picks, are in gfx942/wrt3 and gfx950/wrt3.
format: 1
workload: wrt3
