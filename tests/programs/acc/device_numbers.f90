! A device number beyond the last GPU goes round them, as when each MPI rank gives its own.
! flags: -acc
program device_numbers
  use openacc
  implicit none
  integer :: acc_get_device_num
  integer :: a(4), i, count
  count = acc_get_num_devices(acc_device_nvidia)
  a = 1
  !$acc enter data copyin(a)
  call acc_set_device_num(count, acc_device_nvidia)
  if (acc_get_device_num(acc_device_nvidia) /= count) error stop 'number'
  !$acc parallel loop present(a)
  do i = 1, 4
    a(i) = a(i) + i
  end do
  call acc_set_device_num(0, acc_device_nvidia)
  !$acc exit data copyout(a)
  if (any(a /= [2, 3, 4, 5])) error stop 'values'
  print '(a)', 'PASS'
end program
