"""Puts libtorch into .deps/libtorch, from PyTorch's own wheels.

The CPU flavour is the slice of the wheel that `tch` links against. The CUDA flavour is the whole wheel with the NVIDIA
packages that it depends on.
"""

import argparse
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

TORCH = "torch==2.16.0"
# libtorch_cpu.so names these two libraries even when no GPU is used.
CUDA_RUNTIME = ["nvidia-cuda-runtime==13.2.86", "nvidia-cuda-cupti==13.2.86"]
CPU_LIBRARIES = {"libtorch_cpu.so", "libc10.so", "libgomp.so.1", "libcudart.so.13", "libcupti.so.13"}
DEPS = Path(__file__).resolve().parent.parent / ".deps"


def pip(*arguments: str) -> None:
    command = [sys.executable, "-m", "pip", *arguments, "--quiet", "--only-binary=:all:"]
    if subprocess.run(command, check=False).returncode != 0:
        sys.exit(f"error: could not fetch {TORCH}\nhelp: pip must reach PyPI; if pip is missing: python3 -m ensurepip")


def unpack_cpu_slice(wheels: Path, torch: Path) -> None:
    for wheel in wheels.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            for member in archive.infolist():
                name = PurePosixPath(member.filename).name
                if member.filename.startswith("torch/include/"):
                    archive.extract(member, torch.parent)
                elif name in CPU_LIBRARIES:
                    member.filename = name
                    archive.extract(member, torch / "lib")
    (torch / "lib/libtorch.so").symlink_to("libtorch_cpu.so")


def fetch(flavour: str, destination: Path) -> None:
    """Fills `destination`, which appears only once it is whole."""
    size = {"cpu": "0.6 GB", "cuda": "5 GB"}[flavour]
    print(f"Fetching libtorch ({flavour}, {size}) into {destination}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=DEPS) as scratch:
        wheels, unpacked = Path(scratch, "wheels"), Path(scratch, "unpacked")
        if flavour == "cuda":
            pip("install", "--target", str(unpacked), TORCH)
        else:
            pip("download", "--no-deps", "--dest", str(wheels), TORCH, *CUDA_RUNTIME)
            unpack_cpu_slice(wheels, unpacked / "torch")
        unpacked.rename(destination)


def has_nvidia_gpu() -> bool:
    smi = shutil.which("nvidia-smi")
    return smi is not None and b"GPU" in subprocess.run([smi, "-L"], capture_output=True, check=False).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flavour", choices=["auto", "cpu", "cuda"])
    flavour: str = parser.parse_args().flavour
    if platform.system() != "Linux":
        sys.exit("error: the set-up supports Linux\nhelp: elsewhere, install libtorch 2.16.0 and set LIBTORCH")

    link = DEPS / "libtorch"
    folders = {name: DEPS / f"{TORCH.replace('==', '-')}-{name}" for name in ("cpu", "cuda")}
    if flavour == "auto":
        if link.exists() and link.resolve().parent.name in {folder.name for folder in folders.values()}:
            return
        flavour = "cuda" if has_nvidia_gpu() else "cpu"

    DEPS.mkdir(exist_ok=True)
    if not folders[flavour].exists():
        fetch(flavour, folders[flavour])
    link.unlink(missing_ok=True)
    link.symlink_to(Path(folders[flavour].name, "torch"))


if __name__ == "__main__":
    main()
