"""The library or Triton for a convolution, fused or not. It is decided as for the GEMM with the same output."""

from dataclasses import replace

from roofline.gpus import Gpu
from tuner.families.choices import Answer, Site, Standing
from tuner.families.gemm.choices import GemmChoices


class ConvChoices(GemmChoices):
    def alternatives(self, site: Site, standing: Standing | None, gpu: Gpu) -> list[Answer]:
        return super().alternatives(site, standing and _of_its_gemm(standing), gpu)

    def unseen(self, standing: Standing, is_static: bool, gpu: Gpu) -> Answer | None:
        return super().unseen(_of_its_gemm(standing), is_static, gpu)


def _of_its_gemm(standing: Standing) -> Standing:
    return replace(standing, problem=standing.problem.as_gemm())
