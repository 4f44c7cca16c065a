# Builds the runtime with the user's compilers, in a copy of this folder:
#   make -j TARGET=cuda|cpu FC=... CXX=... NVCC=... CUDA_INCLUDE=... NVCC_FLAGS=... EXTRA_FLAGS=...
# gives out/libcuf2cu.a, out/*.mod and out/cuf_config.h. It runs nothing that it builds.

TARGET = cuda
FC = gfortran
CXX = g++
NVCC = nvcc
CUDA_INCLUDE = /usr/local/cuda/include
# For nvcc alone: -gencode, -ccbin.
NVCC_FLAGS =
# For gfortran and g++: -g, -fsanitize=.
EXTRA_FLAGS =

ifeq ($(TARGET),cpu)
  target_flags = -Icpu -DCUF_CPU
  cpp_sources = $(wildcard host/*.cpp cpu/*.cpp)
else
  target_flags = -isystem $(CUDA_INCLUDE)
  cpp_sources = $(wildcard host/*.cpp)
endif

includes = -Iinclude -Iout
cxx = $(CXX) -std=c++11 -O2 -fPIC -fno-semantic-interposition -pthread $(includes) $(target_flags) $(EXTRA_FLAGS)
headers = out/cuf_config.h $(wildcard include/cuf/*.h host/*.h host/*.def cpu/*.h)
# The slowest come first.
sources = $(wildcard host/*.cu) $(cpp_sources) $(wildcard fortran/*.F90)
objects = $(addprefix out/,$(addsuffix .o,$(notdir $(sources))))

vpath %.cpp host cpu
.DELETE_ON_ERROR:

out/libcuf2cu.a: $(objects)
	rm -f $@
	$(AR) rcs $@ $^

out/cuf_config.h:
	mkdir -p out
	printf '#define CUF_GFORTRAN_MAJOR %s\n' "$$($(FC) -dumpversion | cut -d. -f1)" > $@

out/%.cpp.o: %.cpp $(headers)
	$(cxx) -c $< -o $@

out/%.cu.o: host/%.cu $(headers)
ifeq ($(TARGET),cpu)
	$(cxx) -x c++ -c $< -o $@
else
	$(NVCC) -std=c++11 -O2 -Xcompiler -fPIC $(includes) $(NVCC_FLAGS) -c $< -o $@
endif

out/%.F90.o: fortran/%.F90 out/cuf_config.h
	$(FC) -O1 -fPIC -ffree-line-length-none -Jout -Iout -Ihost $(EXTRA_FLAGS) -c $< -o $@

out/cudafor.F90.o: out/cudafor_constants.inc host/properties.def

out/openacc.F90.o: out/cudafor.F90.o
out/openacc_c.F90.o: out/openacc.F90.o
out/cuf2cu_acc.F90.o: out/openacc.F90.o out/cuf2cu_runtime.F90.o

out/cudafor_constants.inc: host/constant_values.cc $(headers)
	$(CXX) -std=c++11 $(target_flags) -fno-lto -S $< -o out/constant_values.s
	sed -n 's/^@constant \([^ ]*\) [$$#]\{0,1\}\(.*\)/integer(4), parameter :: \1 = \2/p' out/constant_values.s > $@
