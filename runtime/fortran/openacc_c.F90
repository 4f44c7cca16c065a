! The C forms of OpenACC's routines for data and streams. Fortran programs bind them where OpenACC 2.7 has no other form.
#define C_ROUTINE(label, dummies) subroutine cuf_c_/**/label dummies bind(c, name="label"); USES
#define C_FUNCTION(label, dummies) function cuf_c_/**/label dummies result(answer) bind(c, name="label"); USES
#define USES use openacc; use iso_c_binding; implicit none
#define ADDRESS integer(c_int8_t), target
#define BYTES integer(c_size_t), value :: bytes
#define RETURN_COPY type(c_devptr) :: answer

#define ENTERING(label) \
  C_FUNCTION(label, (a, bytes)); ADDRESS :: a; BYTES; RETURN_COPY; call label(a, bytes); answer = acc_deviceptr(a); end
#define ON_DATA(label) C_ROUTINE(label, (a, bytes)); ADDRESS :: a; BYTES; call label(a, bytes); end
#define ON_TWO(label) C_ROUTINE(label, (a, b, bytes)); ADDRESS :: a, b; BYTES; call label(a, b, bytes); end
#define ON_ONE(label) C_ROUTINE(label, (a)); ADDRESS :: a; call label(a); end

ENTERING(acc_copyin)
ENTERING(acc_create)
ON_DATA(acc_copyout)
ON_DATA(acc_delete)
ON_DATA(acc_update_device)
ON_DATA(acc_update_self)
ON_TWO(acc_map_data)
ON_TWO(acc_memcpy_device)
ON_TWO(acc_memcpy_from_device)
ON_TWO(acc_memcpy_to_device)
ON_ONE(acc_free)
ON_ONE(acc_unmap_data)

C_FUNCTION(acc_malloc, (bytes)); BYTES; RETURN_COPY; answer = acc_malloc(bytes); end
C_FUNCTION(acc_deviceptr, (a)); ADDRESS :: a; RETURN_COPY; answer = acc_deviceptr(a); end
C_FUNCTION(acc_hostptr, (a)); ADDRESS :: a; type(c_ptr) :: answer; answer = acc_hostptr(a); end

C_FUNCTION(acc_is_present, (a, bytes))
  ADDRESS :: a
  BYTES
  integer(c_int) :: answer
  answer = merge(1, 0, acc_is_present(a, bytes))
end

C_FUNCTION(acc_get_cuda_stream, (async))
  integer(c_int), value :: async
  integer(c_intptr_t) :: answer
  answer = acc_get_cuda_stream(async)
end

C_FUNCTION(acc_set_cuda_stream, (async, stream))
  integer(c_int), value :: async
  integer(c_intptr_t), value :: stream
  integer(c_int) :: answer
  call acc_set_cuda_stream(async, stream)
  answer = 0
end
