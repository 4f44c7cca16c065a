! CUDA's host API as CUDA Fortran spells it. The routines are in runtime/host/cudafor_*.cpp; see docs/cudafor.md.
!
! IN and OUT are integers of any kind, checked at run time. DATA is an array, an element that starts one, a scalar,
! a c_devptr or a c_ptr; its descriptor is passed, so gfortran never packs it.
#define API(name, dummies) integer(4) function name dummies; import
#define IN type(*), dimension(..), intent(in)
#define OUT type(*), dimension(..), intent(inout)
#define DATA type(*), dimension(..), target
#define KERNEL type(c_ptr), intent(in) :: func
#define EACH_TYPE(M) \
  M(integer(1),i1); M(integer(2),i2); M(integer(4),i4); M(integer(8),i8); \
  M(logical(1),l1); M(logical(2),l2); M(logical(4),l4); M(logical(8),l8); \
  M(real(4),r4); M(real(8),r8); M(complex(4),c4); M(complex(8),c8)

module cudafor
  use, intrinsic :: iso_c_binding
  implicit none

  integer(4), parameter :: cuda_stream_kind = c_intptr_t, cuda_count_kind = c_size_t, cuda_event_kind = c_intptr_t
  integer(cuda_stream_kind), parameter :: cudaStreamLegacy = 1, cudaStreamPerThread = 2
#include "cudafor_constants.inc"
  integer(4), parameter :: cudaLimitPrintfSize = cudaLimitPrintfFifoSize

  type, bind(c) :: dim3
    integer(c_int) :: x, y, z
  end type

  type, bind(c) :: c_devptr
    type(c_ptr) :: cptr
  end type
  type(c_devptr), parameter :: c_null_devptr = c_devptr(c_null_ptr)

#define HANDLE(name) type, bind(c) :: name; type(c_ptr) :: cptr; end type
  HANDLE(cudaEvent)
  HANDLE(cudaGraph)
  HANDLE(cudaGraphExec)
  HANDLE(cudaGraphNode)

  type, bind(c) :: cudaDataType
    integer(c_int) :: mode
  end type

  type :: cudaDeviceProp
    sequence
    character(256) :: name
    integer(8) :: totalGlobalMem
#define CUF_SIZE(component, attribute) integer(8) :: component
#define CUF_INT(component, attribute) integer(4) :: component
#define CUF_INTS(component, attribute, count) integer(4) :: component(count)
#include "properties.def"
  end type

  type, bind(c) :: cudaFuncAttributes
    integer(c_size_t) :: sharedSizeBytes, constSizeBytes, localSizeBytes
    integer(c_int) :: maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA
    integer(c_int) :: maxDynamicSharedSizeBytes, preferredShmemCarveout
  end type

  ! Devices, versions and errors.
  interface
    API(cudaGetDeviceCount, (numdev)); OUT :: numdev; end
    API(cudaGetDevice, (devnum)); OUT :: devnum; end
    API(cudaSetDevice, (devnum)); IN :: devnum; end
    API(cudaGetDeviceFlags, (flags)); OUT :: flags; end
    API(cudaSetDeviceFlags, (flags)); IN :: flags; end
    API(cudaGetDeviceProperties, (prop, devnum)); type(cudaDeviceProp), intent(out) :: prop; IN :: devnum; end
    API(cudaDeviceGetAttribute, (val, attribute, devnum)); OUT :: val; IN :: attribute, devnum; end
    API(cudaDeviceGetPCIBusId, (busid, length, devnum)); character(*), intent(out) :: busid; IN :: length, devnum; end
    API(cudaDeviceSynchronize, ()); end
    API(cudaDeviceReset, ()); end
    API(cudaDeviceGetLimit, (val, limit)); OUT :: val; IN :: limit; end
    API(cudaDeviceSetLimit, (limit, val)); IN :: limit, val; end
    API(cudaDeviceGetCacheConfig, (cacheconfig)); OUT :: cacheconfig; end
    API(cudaDeviceSetCacheConfig, (cacheconfig)); IN :: cacheconfig; end
    API(cudaDeviceGetSharedMemConfig, (config)); OUT :: config; end
    API(cudaDeviceSetSharedMemConfig, (config)); IN :: config; end
    API(cudaDeviceCanAccessPeer, (canAccessPeer, device, peerDevice)); OUT :: canAccessPeer; IN :: device, peerDevice; end
    API(cudaDeviceEnablePeerAccess, (peerDevice, flags)); IN :: peerDevice, flags; end
    API(cudaDeviceDisablePeerAccess, (peerDevice)); IN :: peerDevice; end
    API(cudaDeviceGetP2PAttribute, (val, attribute, srcDevice, dstDevice)); OUT :: val; IN :: attribute, srcDevice, dstDevice; end
    API(cudaThreadSynchronize, ()); end
    API(cudaThreadExit, ()); end
    API(cudaThreadGetLimit, (val, limit)); OUT :: val; IN :: limit; end
    API(cudaThreadSetLimit, (limit, val)); IN :: limit, val; end
    API(cudaThreadGetCacheConfig, (cacheconfig)); OUT :: cacheconfig; end
    API(cudaThreadSetCacheConfig, (cacheconfig)); IN :: cacheconfig; end
    API(cudaDriverGetVersion, (iversion)); OUT :: iversion; end
    API(cudaRuntimeGetVersion, (iversion)); OUT :: iversion; end
    API(cudaProfilerStart, ()); end
    API(cudaProfilerStop, ()); end
    API(cudaGetLastError, ()); end
    API(cudaPeekAtLastError, ()); end
    character(160) function cudaGetErrorString(errcode); IN :: errcode; end
    character(64) function cudaGetErrorName(errcode); IN :: errcode; end
  end interface

  ! Kernels. The translator passes the address of a cuf::Kernel.
  interface
    API(cudaFuncGetAttributes, (attr, func)); type(cudaFuncAttributes), intent(out) :: attr; KERNEL; end
    API(cudaFuncSetAttribute, (func, attribute, val)); KERNEL; IN :: attribute, val; end
    API(cudaFuncSetCacheConfig, (func, cacheconfig)); KERNEL; IN :: cacheconfig; end
    API(cudaFuncSetSharedMemConfig, (func, config)); KERNEL; IN :: config; end
    API(cudaOccupancyMaxActiveBlocksPerMultiprocessor, (numBlocks, func, blockSize, dynamicSMemSize))
      OUT :: numBlocks; KERNEL; IN :: blockSize, dynamicSMemSize
    end
    API(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, (numBlocks, func, blockSize, dynamicSMemSize, flags))
      OUT :: numBlocks; KERNEL; IN :: blockSize, dynamicSMemSize, flags
    end
  end interface

  ! Streams, events and graphs.
  interface cudaStreamCreate
    API(cudaStreamCreate, (stream)); OUT :: stream; end
    procedure cudaStreamCreateWithFlags, cudaStreamCreateWithPriority
  end interface
  interface
    API(cudaStreamCreateWithFlags, (stream, flags)); OUT :: stream; IN :: flags; end
    API(cudaStreamCreateWithPriority, (stream, flags, priority)); OUT :: stream; IN :: flags, priority; end
    API(cudaStreamDestroy, (stream)); IN :: stream; end
    API(cudaStreamSynchronize, (stream)); IN, optional :: stream; end
    API(cudaStreamQuery, (stream)); IN, optional :: stream; end
    API(cudaStreamWaitEvent, (stream, event, flags)); IN :: stream; type(cudaEvent) :: event; IN, optional :: flags; end
    API(cudaStreamGetPriority, (stream, priority)); IN :: stream; OUT :: priority; end
    API(cudaStreamGetFlags, (stream, flags)); IN :: stream; OUT :: flags; end
    API(cudaDeviceGetStreamPriorityRange, (leastPriority, greatestPriority)); OUT :: leastPriority, greatestPriority; end
    API(cudaforSetDefaultStream, (devptr, stream)); DATA, optional :: devptr; IN, optional :: stream; end
    integer(8) function cudaforGetDefaultStream(devptr); DATA, optional :: devptr; end
    API(cudaEventCreate, (event)); type(cudaEvent) :: event; end
    API(cudaEventCreateWithFlags, (event, flags)); type(cudaEvent) :: event; IN :: flags; end
    API(cudaEventDestroy, (event)); type(cudaEvent) :: event; end
    API(cudaEventRecord, (event, stream)); type(cudaEvent) :: event; IN, optional :: stream; end
    API(cudaEventQuery, (event)); type(cudaEvent) :: event; end
    API(cudaEventSynchronize, (event)); type(cudaEvent) :: event; end
    API(cudaEventElapsedTime, (time, start, end)); OUT :: time; type(cudaEvent) :: start, end; end
    API(cudaStreamBeginCapture, (stream, mode)); IN :: stream; IN, optional :: mode; end
    API(cudaStreamEndCapture, (stream, graph)); IN :: stream; type(cudaGraph) :: graph; end
    API(cudaStreamIsCapturing, (stream, status)); IN :: stream; OUT :: status; end
    API(cudaGraphCreate, (graph, flags)); type(cudaGraph) :: graph; IN :: flags; end
    API(cudaGraphDestroy, (graph)); type(cudaGraph) :: graph; end
    API(cudaGraphInstantiate, (graphExec, graph, flags, buffer, bufferSize))
      type(cudaGraphExec) :: graphExec; type(cudaGraph) :: graph; IN, optional :: flags, buffer, bufferSize
    end
    API(cudaGraphLaunch, (graphExec, stream)); type(cudaGraphExec) :: graphExec; IN :: stream; end
    API(cudaGraphExecDestroy, (graphExec)); type(cudaGraphExec) :: graphExec; end
  end interface

  ! Copies. Counts are in elements of dst, or in bytes when either side is a c_devptr or a c_ptr.
  interface
    API(cudaMemcpy, (dst, src, count, kdir)); DATA :: dst, src; IN :: count; IN, optional :: kdir; end
    API(cudaMemcpyAsync, (dst, src, count, kdir, stream)); DATA :: dst, src; IN :: count; IN, optional :: kdir, stream; end
    API(cudaMemcpy2D, (dst, dpitch, src, spitch, width, height, kdir))
      DATA :: dst, src; IN :: dpitch, spitch, width, height; IN, optional :: kdir
    end
    API(cudaMemcpy2DAsync, (dst, dpitch, src, spitch, width, height, kdir, stream))
      DATA :: dst, src; IN :: dpitch, spitch, width, height; IN, optional :: kdir, stream
    end
    API(cudaMemcpyPeer, (dst, dstdev, src, srcdev, count)); DATA :: dst, src; IN :: dstdev, srcdev, count; end
    API(cudaMemcpyPeerAsync, (dst, dstdev, src, srcdev, count, stream))
      DATA :: dst, src; IN :: dstdev, srcdev, count; IN, optional :: stream
    end
    API(cudaMemcpyToSymbol, (symbol, src, count, offset, kdir))
      DATA :: symbol, src; IN :: count; IN, optional :: offset, kdir
    end
    API(cudaMemcpyToSymbolAsync, (symbol, src, count, offset, kdir, stream))
      DATA :: symbol, src; IN :: count; IN, optional :: offset, kdir, stream
    end
    API(cudaMemcpyFromSymbol, (dst, symbol, count, offset, kdir))
      DATA :: dst, symbol; IN :: count; IN, optional :: offset, kdir
    end
    API(cudaMemcpyFromSymbolAsync, (dst, symbol, count, offset, kdir, stream))
      DATA :: dst, symbol; IN :: count; IN, optional :: offset, kdir, stream
    end
    API(cudaMemset, (devptr, value, count)); DATA :: devptr; IN :: value, count; end
    API(cudaMemsetAsync, (devptr, value, count, stream)); DATA :: devptr; IN :: value, count; IN, optional :: stream; end
    API(cudaMemset2D, (devptr, pitch, value, width, height)); DATA :: devptr; IN :: pitch, value, width, height; end
    API(cudaMemset2DAsync, (devptr, pitch, value, width, height, stream))
      DATA :: devptr; IN :: pitch, value, width, height; IN, optional :: stream
    end
  end interface

  ! Memory.
  interface
    pure function c_devloc(x); import; type(c_devptr) :: c_devloc; DATA, intent(in) :: x; end
    API(cudaMemGetInfo, (free, total)); OUT :: free, total; end
    API(cudaMemPrefetchAsync, (devptr, count, device, stream))
      DATA :: devptr; IN :: count, device; IN, optional :: stream
    end
    API(cudaMemAdvise, (devptr, count, advice, device)); DATA :: devptr; IN :: count, advice, device; end
    API(cudaStreamAttachMemAsync, (stream, devptr, count, flags))
      IN :: stream; DATA :: devptr; IN, optional :: count, flags
    end
    API(cudaMallocHost, (hostptr, size)); type(c_ptr) :: hostptr; IN :: size; end
    API(cudaHostAlloc, (hostptr, size, flags)); type(c_ptr) :: hostptr; IN :: size, flags; end
    API(cudaFreeHost, (hostptr)); type(c_ptr) :: hostptr; end
    API(cudaHostRegister, (hostptr, count, flags)); type(c_ptr) :: hostptr; IN :: count, flags; end
    API(cudaHostUnregister, (hostptr)); type(c_ptr) :: hostptr; end
    API(cudaHostGetDevicePointer, (devptr, hostptr, flags)); type(c_devptr) :: devptr; type(c_ptr) :: hostptr; IN :: flags; end
  end interface

  ! Allocation, for a c_devptr and for allocatables of each intrinsic type.
#define MALLOC(T, tag) API(cuda_malloc_/**/tag, (devptr, count)); T, allocatable :: devptr(:); IN :: count; end
  interface cudaMalloc
    API(cuda_malloc_bytes, (devptr, count)); type(c_devptr) :: devptr; IN :: count; end
    EACH_TYPE(MALLOC)
  end interface

#define MANAGED(T, tag) API(cuda_managed_/**/tag, (devptr, count, flags)); T, allocatable :: devptr(:); IN :: count; IN, optional :: flags; end
  interface cudaMallocManaged
    API(cuda_managed_bytes, (devptr, count, flags)); type(c_devptr) :: devptr; IN :: count; IN, optional :: flags; end
    EACH_TYPE(MANAGED)
  end interface

#define PITCHED(T, tag) API(cuda_pitched_/**/tag, (devptr, pitch, width, height)); T, allocatable :: devptr(:,:); OUT :: pitch; IN :: width, height; end
  interface cudaMallocPitch
    API(cuda_pitched_bytes, (devptr, pitch, width, height)); type(c_devptr) :: devptr; OUT :: pitch; IN :: width, height; end
    EACH_TYPE(PITCHED)
  end interface

#define FREE(T, tag) API(cuda_free_/**/tag, (devptr)); T, allocatable :: devptr(..); end
  interface cudaFree
    API(cuda_free_bytes, (devptr)); type(c_devptr) :: devptr; end
    EACH_TYPE(FREE)
  end interface

  interface
    API(cudaMallocAsync, (devptr, count, stream)); type(c_devptr) :: devptr; IN :: count, stream; end
    API(cudaFreeAsync, (devptr, stream)); type(c_devptr) :: devptr; IN :: stream; end
  end interface
end module
