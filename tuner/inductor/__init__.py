"""The only importer of torch and Triton. Worker processes import it; the parent never does."""
