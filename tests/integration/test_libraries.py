"""The library modules: how they are found and linked, and whether their tables agree with the toolkit's headers."""
import re
import shutil
from pathlib import Path

from support import ROOT, Scratch, main

HEADERS = {"cublas_types": "cublas_v2.h", "cublas_v2": "cublas_v2.h", "cublasxt": "cublasXt.h", "cufft": "cufft.h",
           "cufftxt": "cufftXt.h", "curand": "curand.h", "cusolverdn": "cusolverDn.h", "cusparse": "cusparse.h",
           "nccl": "nccl.h"}
# The modules have these themselves, for toolkits that do not.
SUPPLIED = ("dense2csr", "CUFFT_COMM_MPI")

# Two parameters agree if they travel alike, and what they point to is alike wherever both sides say what that is.
COMPARISON = """
struct UniqueId { char bytes[128]; };
template <class T> constexpr int shape() {
  using U = std::remove_cv_t<T>;
  if constexpr (std::is_void_v<U>) return 0;
  else return 10 * sizeof(U) + (std::is_pointer_v<U> ? 1 : std::is_floating_point_v<U> ? 2
                                : std::is_integral_v<U> || std::is_enum_v<U> ? 3 : 4);
}
template <class Ours, class Theirs> constexpr bool agree() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    if constexpr (std::is_same_v<Ours, void*>) return true;
    else return shape<std::remove_pointer_t<Ours>>() == shape<std::remove_pointer_t<Theirs>>();
  } else return shape<Ours>() == shape<Theirs>();
}
template <class... Ours> struct Table {
  template <class Result, class... Theirs,
            class = std::enable_if_t<sizeof(Result) == 4 && (agree<Ours, Theirs>() && ...)>>
  static void matches(Result (*)(Theirs...)) {}
};
"""

SCALE = """
    subroutine halve(x)
      use cublas
      real(8), device :: x(8)
      call dscal(8, 0.5d0, x, 1)
    end subroutine
    """
CALLER = "real(8), device :: x(8)\ncall halve(x)\nend\n"
OWN_NVTX = "module nvtx\n  integer, parameter :: mine = 5\nend module\n"


class Libraries(Scratch):
    def include_folder(self):
        """nvcc is asked, since the one on PATH may be a script that lies outside its toolkit."""
        self.require("nvcc")
        self.write("empty.cu", "")
        return Path(re.search(r"\S+/cuda_runtime\.h", self.call("nvcc", "-M", "empty.cu").stdout)[0]).parent

    def test_the_tables_agree_with_the_headers(self):
        include = self.include_folder()
        if not (include / "cublas_v2.h").exists():
            self.skipTest("the toolkit has no cuBLAS")
        self.cuf2cu("--emit-runtime", "runtime")
        includes, checks = ["#include <type_traits>"], []
        for module, header in HEADERS.items():
            if not (include / header).exists():
                continue
            includes.append(f"#include <{header}>")
            table = self.folder / f"runtime/modules/{module}.module"
            text = "".join(path.read_text() for path in table.parent.glob(f"{table.name}.*"))
            for name, value in re.findall(r"\b(CU[A-Z]+_\w+|nccl\w+) = (?:nccl\w+\()?(-?\d+)", text):
                if not name.endswith(SUPPLIED):
                    checks.append(f"static_assert({name} == {value});")
            for name, types in re.findall(r'^extern "C" int (\w+)\((.*)\);', text, re.MULTILINE):
                if not name.endswith(SUPPLIED):
                    checks.append(f"Table<{types}>::matches({name});")
        self.assertGreater(len(checks), 500)
        self.write("check.cpp", "\n".join([*includes, COMPARISON, "void check() {", *checks, "}"]))
        text = self.call("g++", "-std=c++17", "-E", "-P", f"-I{include}", "check.cpp").stdout
        # For C++ the header adds overloads that the library does not hold.
        self.write("check.ii", re.sub(r"(static inline cublasStatus_t cublasGemm\w*Ex)\(", r"\1_overload(", text))
        self.call("g++", "-std=c++17", "-fsyntax-only", "-w", "check.ii")

    def test_a_call_is_checked_without_any_compiler(self):
        for old, new in (("real(8), device", "real(4), device"), ("real(8), device", "real(8)"), ("0.5d0", "0.5")):
            self.write("halve.cuf", SCALE.replace("dscal", "cublasDscal").replace(old, new))
            self.assertRegex(self.cuf2cu("--emit", "halve.cuf", status=1, PATH="").stderr, r"halve.cuf:4:\d+: error")

    def test_objects_that_use_a_library_link_later(self):
        self.require("nvcc")
        self.write("halve.cuf", SCALE)
        self.write("main.cuf", "use cublas\n" + CALLER)
        self.cuf2cu("--arch", "sm_90", "-c", "halve.cuf", "main.cuf")
        self.assertEqual(self.files(), ["halve.cuf", "halve.o", "main.cuf", "main.o"])
        self.cuf2cu("--arch", "sm_90", "halve.o", "main.o", "-o", "app")
        called = self.call("nm", "-u", "app").stdout
        self.assertIn("cublasDscal_v2", called)
        self.assertNotIn("cublasDgemm_v2", called)

    def test_a_library_outside_the_toolkit_is_found(self):
        self.require("nvcc")
        program = ROOT / "tests/mpi/nccl_one_rank.cuf"
        names = set(re.findall(r"(nccl\w+)\(", program.read_text()))
        self.write("nccl.c", "".join(f"void {name}(void) {{}}\n" for name in names))
        self.call("gcc", "-shared", "nccl.c", "-o", "libnccl.so")
        self.cuf2cu("--arch", "sm_90", program, "-o", "app", LIBRARY_PATH=str(self.folder))
        self.assertIn("ncclAllReduce", self.call("nm", "-u", "app").stdout)

    def test_the_cpu_target_refuses_a_gpu_library(self):
        self.write("halve.cuf", SCALE)
        self.assertIn("uses the library 'cublas'", self.cuf2cu("halve.cuf", status=1).stderr)

    def test_the_cpu_target_compiles_a_file_that_uses_a_gpu_library(self):
        self.write("halve.cuf", SCALE)
        self.cuf2cu("-c", "halve.cuf")
        self.assertIn("cublas", self.call("nm", "-u", "halve.o").stdout)
        drawing = ROOT / "tests/programs/libs/curand_in_kernels.cuf"
        self.assertIn("uses the library 'curand_device'", self.cuf2cu("-c", drawing, status=1).stderr)

    def test_a_module_of_the_users_wins(self):
        self.write("nvtx.f90", OWN_NVTX)
        self.write("main.cuf", "use nvtx\ninteger :: nvtxMark\nnvtxMark = mine\nprint '(i0)', nvtxMark\nend\n")
        self.call("gfortran", "-c", "nvtx.f90")
        for inputs in (["nvtx.o", "main.cuf"], ["main.cuf", "nvtx.f90"]):
            self.cuf2cu(*inputs, "-o", "app")
            self.assert_prints("app", "5")

    def test_a_binding_of_nvtx_links_under_the_old_name(self):
        self.write("mark.f90", """
            interface
              integer function pop() bind(c, name='nvtxRangePop')
              end
            end interface
            if (pop() < 0) print '(a)', 'no range'
            end
            """)
        for arch in ("cpu", "sm_90") if shutil.which("nvcc") and self.has_nvtx_library() else ("cpu",):
            self.cuf2cu("--arch", arch, "mark.f90", "-lnvToolsExt", "-o", "app")
            self.assert_prints("app", "no range")

    def has_nvtx_library(self):
        return any(any(self.include_folder().parent.glob(f"lib*/lib{name}.so")) for name in ("nvToolsExt", "nvtx3interop"))

    def test_a_count_that_does_not_fit_stops_the_program(self):
        self.require("nvcc")
        self.write("main.cuf", "use cufft\ninteger :: plan\nprint *, cufftPlan1d(plan, 2_8**32 + 8, CUFFT_C2C, 1)\nend\n")
        self.cuf2cu("--arch", "sm_90", "main.cuf", "-o", "app")
        self.assertIn("cufftPlan1d takes 32 bits for nx, which is 4294967304", self.call("./app", status=1).stderr)

    def test_cmake_builds_the_modules_that_are_used(self):
        self.write("CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.10)
            project(demo Fortran)
            find_package(cuf2cu REQUIRED)
            add_executable(app "")
            cuf2cu_target_sources(app main.cuf mark.cuf)
            """)
        self.write("mark.cuf", "subroutine mark\nuse nvtx\ncall nvtxMark('here')\nend\n")
        self.write("main.cuf", "use nvtx\ncall nvtxStartRange('all')\ncall mark\nprint '(a)', 'marked'\nend\n")
        (self.folder / "build").mkdir()
        self.call("cmake", "..", "-DCUF2CU_ARCH=cpu", f"-DCMAKE_PREFIX_PATH={self.install()}", cwd="build")
        self.call("cmake", "--build", "build")
        self.assert_prints("build/app", "marked")


if __name__ == "__main__":
    main()
