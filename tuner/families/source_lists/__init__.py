"""Not a family: what a family uses to declare where PyTorch's source lists its configs.

`base` has the declaration, `SourceList`. A template whose lists stand beside the GEMMs' can start from
`template_heuristics`. `tuner.pytorch_tree` does the importing and the patching.
"""
