// What CUDA 8.0 declares for compute capability 2.x, as far as the device headers use it, for clang without a toolkit.
// Later additions (shuffles, `__ldg`, double `atomicAdd`, 64-bit `atomicMax`) are absent, so that using one fails.
#ifndef CUF2CU_TESTS_CUDA_8_BUILTINS_H
#define CUF2CU_TESTS_CUDA_8_BUILTINS_H

#define __CUDACC__
#define __CUDACC_RTC__
#define __CUDACC_VER_MAJOR__ 8
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

typedef unsigned long size_t;
struct uint3 {
  unsigned x, y, z;
};
struct dim3 {
  unsigned x, y, z;
};
extern __device__ uint3 threadIdx, blockIdx;
extern __device__ dim3 blockDim, gridDim;

#define UNARY(name)                \
  __device__ float name##f(float); \
  __device__ double name(double);
#define BINARY(name)                      \
  __device__ float name##f(float, float); \
  __device__ double name(double, double);
#define ATOMIC(name, T) __device__ T name(T*, T);

// clang-format off
extern "C" {
__device__ int printf(const char*, ...);
__device__ void *malloc(size_t), free(void*), *memcpy(void*, const void*, size_t);
UNARY(fabs) UNARY(sqrt) UNARY(exp) UNARY(log) UNARY(log10) UNARY(log1p) UNARY(logb)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(erf) UNARY(erfc) UNARY(erfcx) UNARY(tgamma) UNARY(lgamma) UNARY(j0) UNARY(j1) UNARY(y0) UNARY(y1)
UNARY(round) UNARY(trunc) UNARY(floor) UNARY(ceil) UNARY(rint)
BINARY(atan2) BINARY(hypot) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(pow)
BINARY(copysign) BINARY(nextafter) BINARY(remainder)
__device__ float scalbnf(float, int), jnf(int, float), ynf(int, float), fmaf(float, float, float), frexpf(float, int*);
__device__ double scalbn(double, int), jn(int, double), yn(int, double), fma(double, double, double);
__device__ double frexp(double, int*);
__device__ void sincosf(float, float*, float*), sincos(double, double*, double*);
}

__device__ int __syncthreads_and(int), __syncthreads_or(int), __syncthreads_count(int), __any(int), __all(int);
__device__ int __popc(unsigned), __popcll(unsigned long long), __clz(int), __clzll(long long);
__device__ int __ffs(int), __ffsll(long long);
__device__ unsigned __ballot(int), __umulhi(unsigned, unsigned);
__device__ unsigned long long __umul64hi(unsigned long long, unsigned long long);
__device__ void __threadfence(), __threadfence_block(), __threadfence_system();

ATOMIC(atomicAdd, unsigned) ATOMIC(atomicAdd, unsigned long long) ATOMIC(atomicAdd, float)
ATOMIC(atomicExch, int) ATOMIC(atomicExch, unsigned long long) ATOMIC(atomicExch, float)
ATOMIC(atomicMax, int) ATOMIC(atomicMin, int) ATOMIC(atomicAnd, int) ATOMIC(atomicOr, int) ATOMIC(atomicXor, int)
ATOMIC(atomicInc, unsigned) ATOMIC(atomicDec, unsigned)
__device__ int atomicCAS(int*, int, int);
__device__ unsigned atomicCAS(unsigned*, unsigned, unsigned);
__device__ unsigned long long atomicCAS(unsigned long long*, unsigned long long, unsigned long long);
// clang-format on

#undef UNARY
#undef BINARY
#undef ATOMIC

#endif
