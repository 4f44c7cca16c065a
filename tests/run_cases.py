"""Builds and runs test programs, and checks what each says of itself. tests/programs/README.md has the format."""
import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SKIPPED = 77
SANITIZER_REPORT = re.compile(r"Sanitizer|: runtime error: ")
COMPUTE_SANITIZER_LINE = re.compile(r"^=========.*", re.MULTILINE)


class Fault(Exception):
    """A case does not hold."""


def run(command: list[str], folder: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace", check=False)


def expect(holds: object, wanted: str, result: "subprocess.CompletedProcess[str]") -> None:
    if not holds:
        raise Fault(f"wanted {wanted}, but the exit status was {result.returncode}\n{result.stdout}{result.stderr}")


class Case:
    def __init__(self, path: Path, cuf2cu: str) -> None:
        self.name = re.escape(path.name)
        files = sorted(path.glob("[0-9]*")) if path.is_dir() else [path]
        self.lines = files[0].read_text(errors="replace").split("\n")
        flags = [word for line in self.lines if line.startswith("! flags:") for word in shlex.split(line)[2:]]
        self.command = [cuf2cu, *flags, *map(str, files)]

    def marked(self, mark: str) -> int:
        return next((number for number, line in enumerate(self.lines, 1) if f"! <-- {mark}" in line), 0)

    def check(self, arch: str, flags: list[str], emulator: list[str]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            if self.marked("error"):
                self.check_rejected(folder)
                return
            built = run([*self.command, *flags, "--arch", arch, "-o", "program"], folder)
            expect(built.returncode == 0, "a program", built)
            if arch in ("cpu", "native"):
                self.check_outcome(run([*emulator, "./program"], folder))

    def check_rejected(self, folder: str) -> None:
        line = self.marked("error")
        result = run([*self.command, "--emit", "-d", folder], folder)
        expect(result.returncode == 1, "exit status 1", result)
        expect(re.search(rf"{self.name}:{line}:\d+: error", result.stderr), f"an error on line {line}", result)
        expect(not os.listdir(folder), "no files after an error", result)

    def check_outcome(self, result: "subprocess.CompletedProcess[str]") -> None:
        expect(not SANITIZER_REPORT.search(result.stderr), "no report from a sanitizer", result)
        line = self.marked("stops")
        if line:
            expect(result.returncode > 0 and "REACHED" not in result.stdout, "a stop", result)
            expect(re.search(rf"{self.name}:{line}\b", result.stderr), f"a message that names line {line}", result)
        else:
            last = COMPUTE_SANITIZER_LINE.sub("", result.stdout).strip().split("\n")[-1].strip()
            expect(result.returncode == 0 and last == "PASS", "PASS", result)


def architecture(cuf2cu: str, target: str) -> str:
    """The value for --arch, or nothing when this machine lacks what the target needs."""
    if target not in ("nvcc", "gpu"):
        return target
    hidden = {"CUDA_VISIBLE_DEVICES": ""} if target == "nvcc" else {}
    doctor = subprocess.run([cuf2cu, "--doctor", "--json"], env={**os.environ, **hidden}, capture_output=True,
                            check=False)
    report = json.loads(doctor.stdout)
    if target == "gpu":
        return "native" if report["gpus"] else ""
    if not report["target"]:
        return ""
    served: list[str] = re.findall(r"sm_\d+", report["target"]["arch"])
    return "sm_90" if "sm_90" in served else served[-1]


def check_all(paths: list[Path], cuf2cu: str, check: Callable[[Case], None], jobs: int) -> int:
    """Reports each fault and the totals, and returns the exit status."""
    def fails(path: Path) -> bool:
        try:
            check(Case(path.resolve(), cuf2cu))
        except Fault as fault:
            print(f"FAIL {path}: {fault}", flush=True)
            return True
        return False

    with ThreadPoolExecutor(jobs) as pool:
        failures = sum(pool.map(fails, paths))
    print(f"{len(paths) - failures} passed, {failures} failed")
    return 1 if failures else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cuf2cu", type=Path)
    parser.add_argument("target", help="cpu or gpu to build and run; nvcc, or an architecture, only to build")
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--flags", type=shlex.split, default=[], help="more options for cuf2cu")
    parser.add_argument("--emulator", type=shlex.split, default=[], help="the command that runs each program")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    cuf2cu = str(args.cuf2cu.resolve())
    arch = architecture(cuf2cu, args.target)
    if not arch:
        print(f"skipped: this machine has no {args.target}")
        return SKIPPED
    return check_all(args.cases, cuf2cu, lambda case: case.check(arch, args.flags, args.emulator), args.jobs)


if __name__ == "__main__":
    sys.exit(main())
