"""Builds that were written for nvfortran."""
from support import CUF2CU, KERNELS, MAIN, Scratch, main


class Makefiles(Scratch):
    def test_openmp_objects_link_without_the_flag(self):
        self.write("main.f90", """
            use omp_lib
            !$omp parallel num_threads(2)
            if (omp_get_thread_num() == 1) print '(a)', 'second'
            !$omp end parallel
            end
            """)
        self.cuf2cu("-mp", "-c", "main.f90")
        self.cuf2cu("main.o", "-o", "app")
        self.assertEqual(self.call("./app").stdout, "second\n")

    def test_separate_compilation_with_an_archive_and_c(self):
        self.write("kernels.cuf", KERNELS)
        self.write("main.f90", MAIN.replace("end program", "call greet()\n    end program"))
        self.write("greet.c", '#include <stdio.h>\nvoid greet_(void) { fprintf(stderr, "%d\\n", LUCKY); }\n')
        self.write("Makefile", """
            FLAGS = -cuda -fast -Minfo=accel -Mlarge_arrays -gpu=cc70,lineinfo -module mods -MD -DLUCKY=13
            app: main.o greet.o libk.a ; $(FC) $(FLAGS) -cudalib=cutensor main.o greet.o -L. -lk -o $@
            libk.a: kernels.o ; ar rc $@ $^
            main.o: main.f90 kernels.o ; $(FC) $(FLAGS) -c $<
            kernels.o: kernels.cuf ; $(FC) $(FLAGS) -c $<
            greet.o: greet.c ; $(FC) $(FLAGS) -c $<
            """)
        self.put_on_path(CUF2CU.parent)
        self.call("make", "-j2", "FC=cuf2cu")
        result = self.call("./app")
        self.assertEqual((result.stdout, result.stderr), ("28\n", "13\n"))
        self.assertEqual(self.files("mods"), ["kernels.cufmod", "kernels.mod"])
        self.assertRegex((self.folder / "main.d").read_text(), r"^main.o: main.f90[^:]*kernels.cufmod")
        self.assertRegex((self.folder / "greet.d").read_text(), r"^greet.o: greet.c")

    def test_programs_that_all_define_one_module_build_side_by_side(self):
        (self.folder / "bin").mkdir()
        (self.folder / "bin/nvfortran").symlink_to(CUF2CU)
        self.put_on_path(self.folder / "bin")
        for n in range(6):
            self.write(f"p{n}.cuf", f"module m\ninteger, parameter :: n = {n}\nend module\nuse m\nprint '(i0)', n\nend\n")
        self.write("Makefile", "all: p0 p1 p2 p3 p4 p5\n%: %.cuf ; nvfortran -o $@ $<\n")
        self.call("make", "-j6")
        for n in range(6):
            self.assert_prints(f"p{n}", str(n))
        self.call("nvfortran", "p3.cuf")
        self.assert_prints("a.out", "3")

    def test_a_wrapper_that_leads_back_to_cuf2cu_does_not_recurse(self):
        wrapper = self.script("mpif90", 'echo >>calls; exec "$OMPI_FC" "$@" -pthread -Wl,--enable-new-dtags\n')
        self.write("hello.f90", "print '(a)', 'hello'\nend\n")
        self.call(wrapper, "hello.f90", "-o", "hello", OMPI_FC=CUF2CU, FC=wrapper)
        self.assert_prints("hello", "hello")
        self.assertEqual((self.folder / "calls").read_text(), "\n")

    def test_a_module_file_changes_when_only_its_device_code_does(self):
        self.write("m.cuf", """
            module m
            contains
              attributes(device) integer function f()
                f = 1
              end function
            end module
            """)
        self.cuf2cu("-c", "m.cuf")
        before = (self.folder / "m.mod").read_bytes()
        self.edit("m.cuf", "f = 1", "f = 2")
        self.cuf2cu("-c", "m.cuf")
        self.assertNotEqual((self.folder / "m.mod").read_bytes(), before)
        self.write("user.f90", "use m\nend\n")
        self.call("gfortran", "-fsyntax-only", "user.f90")

    def test_a_library_that_installs_only_its_mod_files_keeps_its_device_data(self):
        self.write("lib/kernels.cuf", KERNELS)
        self.write("main.cuf", MAIN)
        self.cuf2cu("-c", "kernels.cuf", cwd="lib")
        (self.folder / "include").mkdir()
        (self.folder / "lib/kernels.mod").rename(self.folder / "include/kernels.mod")
        self.cuf2cu("-Iinclude", "main.cuf", "lib/kernels.o", "-o", "app")
        self.assert_prints("app", "28")

    def test_a_program_frees_what_a_shared_library_allocated(self):
        self.write("lib.cuf", KERNELS + """
    module maker
      use kernels
    contains
      subroutine make(a_d)
        integer, device, allocatable :: a_d(:)
        allocate(a_d(4))
        call fill<<<1, 4>>>(a_d)
      end subroutine
    end module
    """)
        self.write("main.cuf", """
            use maker
            block
              integer, device, allocatable :: a_d(:)
              integer :: a(4)
              call make(a_d)
              a = a_d
              print '(i0)', sum(a)
            end block
            end
            """)
        self.cuf2cu("-shared", "-fPIC", "lib.cuf", "-o", "libk.so")
        self.cuf2cu("main.cuf", "-L.", "-lk", f"-R{self.folder}", "-o", "app")
        self.assert_prints("app", "28")

    def test_default_kinds_and_macros(self):
        self.write("kinds.F90", "#if defined(__GFORTRAN__) && !defined(_CUDA)\nprint '(4i2)', kind(1), kind(1.), kind(1d0), N\n#endif\nend\n")
        self.assertEqual(self.cuf2cu("--run", "-r8", "-i8", "-D", "N=3", "kinds.F90").stdout, " 8 8 8 3\n")

    def test_static_arrays_may_exceed_two_gigabytes(self):
        self.write("big.f90", "real :: a(400000000), b(400000000)\na(1) = 1\nb(size(b)) = 2\nprint '(f2.0)', a(1) + b(size(b))\nend\n")
        self.assertEqual(self.cuf2cu("--run", "-O0", "big.f90").stdout, "3.\n")

    def test_large_common_blocks_survive_the_merging_of_objects(self):
        self.write("fill.cuf", """
            subroutine fill
              common /vast/ vast(5000000)
              real, device :: one(1)
              !$cuf kernel do
              do i = 1, 1
                one(i) = 1
              end do
              vast = one(1)
            end
            """)
        self.write("big.f90", "subroutine more\ncommon /big/ big(1000000)\nbig = 2\nend\n")
        self.write("main.f90", """
            common /vast/ vast(5000000), /big/ big(1000000)
            call fill
            call more
            print '(i0)', nint(sum(vast) + sum(big))
            end
            """)
        self.cuf2cu("-c", "fill.cuf", "big.f90", "main.f90")
        self.call("ld", "-r", "big.o", "-o", "merged.o")
        self.cuf2cu("main.o", "fill.o", "merged.o", "-o", "app")
        self.assert_prints("app", "7000000")

    def test_device_code_is_linked_across_objects_and_archives(self):
        self.require("nvcc")
        self.write("twice.cu", "__device__ int twice(int x) { return 2 * x; }\n")
        self.write("use.cu", """
            __device__ int twice(int);
            __global__ void kernel(int* a) { *a = twice(*a); }
            extern "C" void launch_() { kernel<<<1, 1>>>(nullptr); }
            """)
        self.write("main.f90", "if (command_argument_count() > 0) call launch()\nprint '(a)', 'linked'\nend\n")
        self.env["CUF2CU_ARCH"] = "sm_90"
        self.cuf2cu("-c", "twice.cu", "use.cu")
        self.call("ar", "rc", "libtwice.a", "twice.o")
        self.cuf2cu("main.f90", "use.o", "-L.", "-ltwice", "-o", "app")
        self.assert_prints("app", "linked")


class CMakeProjects(Scratch):
    def build(self, *options, check):
        self.write("CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.10)
            project(old Fortran)
            if(NOT CMAKE_Fortran_COMPILER_ID STREQUAL {check})
              message(FATAL_ERROR "the compiler is ${{CMAKE_Fortran_COMPILER_ID}}")
            endif()
            add_executable(app main.F90 kernels.F90)
            target_compile_options(app PRIVATE -cuda)
            target_compile_definitions(app PRIVATE SEVEN=7)
            """)
        self.write("kernels.F90", KERNELS.replace("7", "SEVEN"))
        self.write("main.F90", MAIN)
        self.call("cmake", "-S", ".", "-B", "build", *options)
        self.call("cmake", "--build", "build")
        self.assert_prints("build/app", "28")

    def test_cuf2cu_as_the_fortran_compiler(self):
        self.build(f"-DCMAKE_Fortran_COMPILER={CUF2CU}", check="GNU")

    def test_the_toolchain_file_makes_it_nvhpc(self):
        self.require("ninja")
        toolchain = self.install() / "share/cuf2cu/cmake/nvhpc-toolchain.cmake"
        self.build("-GNinja", f"-DCMAKE_TOOLCHAIN_FILE={toolchain}", check="NVHPC")


if __name__ == "__main__":
    main()
