import msgspec
import pytest

from autotune_configs.errors import InputError
from roofline.gpus import Device, all_archs, all_gpus, find_gpu, gpu_for_arch, identify


def device(name, arch, cus, gb):
    return Device(name, arch, cus, int(gb * 0.99 * 2**30))


@pytest.mark.parametrize("gpu", all_gpus(), ids=lambda gpu: gpu.name)
def test_every_spelling_of_a_part_finds_that_part(gpu):
    for spelling in (gpu.name, gpu.name.lower(), *gpu.device_names, *gpu.short_names):
        assert find_gpu(spelling) is gpu
    for name in gpu.device_names:
        assert identify(device(name, gpu.arch, gpu.reported_cus, gpu.mem_gb)) is gpu


def test_each_arch_has_one_part_that_stands_for_it():
    assert sorted(gpu.arch for gpu in all_gpus() if gpu.stands_for_arch) == sorted(all_archs())


@pytest.mark.parametrize(
    ("text", "name"),
    [("gfx942:sramecc+:xnack-", "MI300X"), ("mi300x", "MI300X"), ("sm90", "H100 SXM"), ("SM_80", "A100 SXM 80GB")],
)
def test_an_arch_stands_for_its_best_known_part(text, name):
    assert gpu_for_arch(text).name == find_gpu(text).name == name


@pytest.mark.parametrize(
    ("arch", "cus", "gb", "name"),
    [
        ("gfx942", 304, 192, "MI300X"),
        ("gfx942", 304, 256, "MI325X"),
        ("gfx942", 228, 128, "MI300A"),
        ("gfx942", 80, 192, "MI308X"),
        ("gfx1201", 32, 16, "RX 9070 XT"),
        ("gfx1201", 32, 32, "Radeon AI PRO R9700"),
    ],
)
def test_a_nameless_device_is_told_by_arch_cus_and_memory(arch, cus, gb, name):
    assert identify(device("AMD Radeon Graphics", arch, cus, gb)).name == name


def test_rdna_has_twice_the_cus_that_it_reports():
    assert identify(device("AMD Radeon Graphics", "gfx1201", 32, 16)).cus == 64


@pytest.mark.parametrize(
    ("found", "options"),
    [
        (device("AMD Radeon Graphics", "gfx950", 256, 288), "MI350X, MI355X"),
        (device("AMD Instinct MI300X", "gfx942", 38, 24), "MI300X, MI300A"),  # one of eight partitions
    ],
)
def test_an_ambiguous_device_asks_for_the_flag(found, options):
    with pytest.raises(InputError, match=f"pass --gpu with one of {options}"):
        identify(found)


def test_the_pcie_part_has_its_own_dense_peaks():
    pcie, sxm = find_gpu("NVIDIA H100 PCIe"), find_gpu("NVIDIA H100 80GB HBM3")
    assert (pcie.cus, pcie.peak_tflops("bf16"), pcie.mem_gb_s) == (114, 756, 2000)
    assert (sxm.cus, sxm.peak_tflops("bf16"), sxm.mem_gb_s) == (132, 989.4, 3350)


def test_the_last_level_cache_is_not_the_l2_that_torch_reports():
    assert find_gpu("MI300X").last_level_cache_bytes == 256 << 20


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("MI300", "did you mean MI300X"),
        ("gfx943", "gfx942"),
        ("AMD Radeon Graphics", "name the model"),
        ("", "choose from"),
    ],
)
def test_an_unknown_name_lists_what_is_near(text, cause):
    with pytest.raises(InputError, match=cause):
        find_gpu(text)


def test_what_a_part_lacks_is_an_error():
    with pytest.raises(InputError, match="no fp8"):
        find_gpu("gfx90a").peak_tflops("fp8")
    with pytest.raises(InputError, match="no peak rates are published"):
        find_gpu("MI308X").peak_tflops("bf16")


def own_gpu(tmp_path, **changes):
    path = tmp_path / "mine.yaml"
    path.write_bytes(msgspec.yaml.encode({**msgspec.to_builtins(find_gpu("MI300X")), "name": "Mine", **changes}))
    return str(path)


def test_a_user_can_describe_a_part(tmp_path):
    gpu = find_gpu(own_gpu(tmp_path, cus=38))
    assert (gpu.name, gpu.cus, gpu.arch) == ("Mine", 38, "gfx942")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [({"cu": 1}, "did you mean cus"), ({"cus": "many"}, "cus"), ({"cus": 0}, "cus"), ({"arch": "cdna3"}, "arch")],
)
def test_a_bad_description_is_refused_with_its_line(tmp_path, changes, cause):
    with pytest.raises(InputError, match=rf"mine.yaml:\d+: .*{cause}"):
        find_gpu(own_gpu(tmp_path, **changes))
