"""Test and measure on a GPU host with no network: `python -m benchmarks.offline --help`.

`gather` needs a network and the installed project, and fills the folder `offline/`. The other
commands need only that folder, the checkout, and the libraries in `HOST_HAS`.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path
from typing import Any

from benchmarks import offline_encoder

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "offline"
HOST_HAS = {
    *("accelerate", "filelock", "jinja2", "lazy-loader", "numpy", "pluggy", "pyarrow", "pyyaml"),
    *("rich", "safetensors", "scikit-learn", "scipy", "tokenizers", "torch", "transformers"),
    *(
        "huggingface-hub",
        "peft",
        "regex",
        "typer",
        "certifi",
        "charset-normalizer",
        "idna",
        "packaging",
        "requests",
        "urllib3",
    ),
}
"""What a PyTorch and transformers image brings. The tests also need pytest and hypothesis."""
NOT_NEEDED = {"datasets", "defusedxml", "pandas"}  # for formats that these runs never see
MOST_BYTES = 64 * 2**20
"""For the folder and the checkout together."""
_COMMANDS = {
    "compare": "diner senta bert --preset small device={}",
    "debias": "examples/comments.csv --confounder source device={}",
    "analyse": "examples/reviews.csv --rating stars --date date --by product --device {}",
}


def settings() -> dict[str, Any]:
    return tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def lacking(requirements: list[str]) -> list[str]:
    """Return the requirements that the host neither has nor can do without."""
    names = (re.split(r"[^\w.-]", each)[0].lower().replace("_", "-") for each in requirements)
    known = HOST_HAS | NOT_NEEDED
    return [each for each, name in zip(requirements, names, strict=True) if name not in known]


def gather(python: str, platform: str) -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    _gather_wheels(python, platform)
    offline_encoder.pack(FOLDER / "encoder.zip")
    _gather_data()
    size = sum(file.stat().st_size for file in FOLDER.rglob("*") if file.is_file())
    total = size + checkout_bytes()
    print(f"{FOLDER} holds {size / 2**20:.1f} MiB, and with the checkout {total / 2**20:.1f} MiB.")
    if total > MOST_BYTES:
        sys.exit("That is over 64 MiB. Does the host have a library that HOST_HAS lacks?")


def checkout_bytes() -> int:
    """Return the size of the files that git does not ignore."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")
    return sum((ROOT / name).stat().st_size for name in names if (ROOT / name).is_file())


def _gather_wheels(python: str, platform: str) -> None:
    """The project's dependencies and their own, less those that the host has."""
    target = ["--python-version", python, "--platform", platform, "--only-binary", ":all:"]
    wanted = lacking(settings()["project"]["dependencies"])
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", str(FOLDER / "wheels")]
    subprocess.run([*pip, *target, *wanted], check=True)
    for wheel in list((FOLDER / "wheels").iterdir()):
        if not lacking([wheel.name.partition("-")[0]]):
            wheel.unlink()


def _gather_data() -> None:
    from causalnlp import Registry

    with zipfile.ZipFile(FOLDER / "data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in Registry().get("dataset", "laptop").files.values():
            archive.write(file.fetch(), file.name)


def run_in_place(arguments: list[str]) -> int:
    """Run Python with the checkout and the gathered wheels as if they were installed.

    The host cannot build the project, yet its plugins are found by their entry points. So this
    writes those into a temporary folder, and puts the source folders on the path.
    """
    project = settings()["project"]
    packages = settings()["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    with tempfile.TemporaryDirectory() as folder:
        for archive in [*FOLDER.glob("wheels/*.whl"), FOLDER / "data.zip"]:
            shutil.unpack_archive(archive, folder, "zip")
        record = Path(folder, f"{project['name'].replace('-', '_')}-{project['version']}.dist-info")
        record.mkdir()
        metadata = f"Name: {project['name']}\nVersion: {project['version']}\n"
        (record / "METADATA").write_text(metadata)
        points = (f"{k} = {v}\n" for k, v in project["entry-points"]["causalnlp"].items())
        (record / "entry_points.txt").write_text("[causalnlp]\n" + "".join(points))
        path = [folder, *(str((ROOT / package).parent) for package in packages)]
        path += filter(None, [os.environ.get("PYTHONPATH")])
        own = {"PYTHONPATH": os.pathsep.join(path), "CAUSALNLP_DATA": folder, "HF_HUB_OFFLINE": "1"}
        if "causalnlp_cli" in arguments:
            own["HF_HUB_CACHE"] = str(Path(folder, "hub"))
            offline_encoder.unpack(FOLDER / "encoder.zip", Path(folder, "hub"))
        return subprocess.call([sys.executable, *arguments], env=os.environ | own, cwd=ROOT)


def command(name: str, device: str) -> list[str]:
    """Return Python's arguments for one of the commands."""
    if name == "tests":
        gpu = "--simulate-gpu" if device == "cpu" else "--require-gpu"
        return ["-m", "pytest", "tests/devices/test_cuda.py", gpu]
    if name == "benchmark":
        size = ["--size", "tiny", "--steps", "2"] if device == "cpu" else ["--steps", "20"]
        return ["-m", "benchmarks.speed", "--device", device, *size]
    return ["-m", "causalnlp_cli", name, *_COMMANDS[name].format(device).split()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.epilog = "Other arguments go on to pytest, the benchmark or the command."
    parser.add_argument("command", choices=["gather", "tests", "benchmark", *_COMMANDS])
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu rehearses")
    parser.add_argument("--python", default="3.12", help="the host's version, for gather")
    parser.add_argument("--platform", default="manylinux2014_x86_64", help="the host's, for gather")
    arguments, others = parser.parse_known_args()
    if arguments.command == "gather":
        gather(arguments.python, arguments.platform)
        return 0
    if not (FOLDER / "data.zip").is_file():
        parser.error(f"{FOLDER} is missing. Make it where there is a network: make offline")
    return run_in_place([*command(arguments.command, arguments.device), *others])


if __name__ == "__main__":
    sys.exit(main())
