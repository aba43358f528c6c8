"""inductor-tuner."""
