! OpenACC's C routines, through a program's own interfaces.
! flags: -acc
program c_routines
  use iso_c_binding
  implicit none
  interface
    type(c_ptr) function device_malloc(bytes) bind(c, name='acc_malloc')
      import
      integer(c_size_t), value :: bytes
    end function
    subroutine device_free(address) bind(c, name='acc_free')
      import
      type(c_ptr), value :: address
    end subroutine
    subroutine upload(to, from, bytes) bind(c, name='acc_memcpy_to_device')
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
    end subroutine
    type(c_ptr) function create(host, bytes) bind(c, name='acc_create')
      import
      type(c_ptr), value :: host
      integer(c_size_t), value :: bytes
    end function
    subroutine copy_out(host, bytes) bind(c, name='acc_copyout')
      import
      type(c_ptr), value :: host
      integer(c_size_t), value :: bytes
    end subroutine
    integer(c_int) function is_present(host, bytes) bind(c, name='acc_is_present')
      import
      type(c_ptr), value :: host
      integer(c_size_t), value :: bytes
    end function
  end interface
  integer(c_size_t), parameter :: bytes = 12
  real, target :: given(3) = [1, 2, 3], doubled(3) = 0
  real, pointer :: on_device(:)
  type(c_ptr) :: block, copy
  integer :: i
  block = device_malloc(bytes)
  call upload(block, c_loc(given), bytes)
  call c_f_pointer(block, on_device, [3])
  copy = create(c_loc(doubled), bytes)
  if (.not. c_associated(copy) .or. c_associated(copy, c_loc(doubled))) error stop 'the address of the copy'
  if (is_present(c_loc(doubled), bytes) == 0 .or. is_present(c_loc(given), bytes) /= 0) error stop 'present'
  !$acc parallel loop deviceptr(on_device) present(doubled)
  do i = 1, 3
    doubled(i) = 2*on_device(i)
  end do
  call copy_out(c_loc(doubled), bytes)
  call device_free(block)
  call device_free(c_null_ptr)
  if (any(doubled /= [2, 4, 6])) error stop 'values'
  print '(a)', 'PASS'
end program
