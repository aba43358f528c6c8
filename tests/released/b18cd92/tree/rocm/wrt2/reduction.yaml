# These are NOT AMD's numbers: its values for wrt2 are not known to us. `inductor-tuner import` reads them from its fork.
# This file ties the variant to a workload of normalisation backward and scatter reductions.
# The sets, this tool's own predicted picks, are in gfx942/wrt2 and gfx950/wrt2.
format: 1
workload: wrt2
