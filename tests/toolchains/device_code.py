"""Compiles the device code of test programs to PTX, with a compiler that cannot build whole programs."""
import argparse
import ctypes
import os
import re
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from run_cases import Case, Fault, check_all, expect, run

HERE = Path(__file__).resolve().parent
FLAGS = ["-std=c++11", "-w", f"-I{HERE}", f"-I{HERE.parents[1]}/runtime/include"]


def device_half(translation: str) -> str:
    """A `.cu` file without its launchers, which come last, and with kernels that outlive them."""
    text, *launchers = re.split(r"^static const cuf::Kernel ", translation, maxsplit=1, flags=re.M)
    host_line = r'^(#include <cuf/(implicit|declared).h>|static const cuf::(Mirror|Declared) |extern "C" void cuf_data_).*'
    text = re.sub(host_line, "", text, flags=re.M)
    return text.replace("static __global__", "__global__") + ("}\n" if launchers else "")


def with_nvrtc(library: Path, arch: str, source: str) -> str:
    nvrtc = ctypes.CDLL(str(library))
    program = ctypes.c_void_p()

    def text_of(part: str) -> str:
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{part}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{part}")(program, text)
        return text.value.decode(errors="replace")

    words = [word.encode() for word in (*FLAGS, f"-arch={arch}")]
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"device.cu", 0, None, None)
    try:
        if nvrtc.nvrtcCompileProgram(program, len(words), (ctypes.c_char_p * len(words))(*words)) != 0:
            raise Fault(text_of("ProgramLog"))
        return text_of("PTX")
    finally:
        nvrtc.nvrtcDestroyProgram(ctypes.byref(program))


def with_clang(clang: Path, arch: str, source: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "device.cu").write_text(source)
        result = run([str(clang), *FLAGS, "--cuda-device-only", f"--cuda-gpu-arch={arch}", "-nocudainc", "-nocudalib",
                      "-include", "cuda_8_builtins.h", "-S", "device.cu", "-o", "-"], folder)
    expect(result.returncode == 0, "PTX", result)
    return result.stdout


def check(arch: str, to_ptx: Callable[[str], str], case: Case) -> None:
    with tempfile.TemporaryDirectory() as folder:
        result = run([*case.command, "--arch", arch, "--emit", "-d", folder], folder)
        if result.returncode == 1 and "[needs-capability]" in result.stderr:
            print(f"refused for {arch}: {result.stderr.splitlines()[0]}")
            return
        expect(result.returncode == 0, "a translation", result)
        for path in Path(folder).glob("*.cu"):
            source = device_half(path.read_text(errors="replace"))
            if to_ptx(source).count(".entry ") != source.count("__global__ void"):
                raise Fault(f"the PTX of {path.name} lacks kernels")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cuf2cu", type=Path)
    parser.add_argument("compiler", type=Path, help="libnvrtc.so, or clang++")
    parser.add_argument("arch")
    parser.add_argument("cases", type=Path, nargs="+")
    args = parser.parse_args()
    is_nvrtc = "nvrtc" in args.compiler.name
    to_ptx = partial(with_nvrtc if is_nvrtc else with_clang, args.compiler, args.arch)
    jobs = 1 if is_nvrtc else os.cpu_count() or 1
    return check_all(args.cases, str(args.cuf2cu.resolve()), partial(check, args.arch, to_ptx), jobs)


if __name__ == "__main__":
    sys.exit(main())
