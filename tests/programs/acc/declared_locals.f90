! A local allocatable in declare has a copy whenever it is allocated. An assumed-size array in copy is used where it is.
! flags: -acc -cuda
module work
  use openacc
  implicit none
contains
  real function total(a, n)
    integer :: n, i
    real :: a(*)
    real, allocatable :: squares(:), ones(:)
    real, pointer :: halves(:)
    attributes(device) :: total
    !$acc declare device_resident(squares, halves) create(ones)
    if (n > 0) allocate(squares(n), halves(n))
    ones = [(1.0, i = 1, n)]
    where (ones > 0)
      ones = ones + 0
    end where
    if (.not. (acc_is_present(squares) .and. acc_is_present(halves) .and. acc_is_present(ones))) error stop 'absent'
    squares = -1
    !$acc update device(ones)
    !$acc data copy(a)
    !$acc parallel loop
    do i = 1, n
      squares(i) = a(i)**2
      halves(i) = a(i)/2
    end do
    total = 0
    !$acc parallel loop reduction(+:total)
    do i = 1, n
      total = total + squares(i) + halves(i) + ones(i)
    end do
    !$acc end data
    if (any(squares /= -1)) error stop 'copied back'
    deallocate(halves)
  end function
end module

program declared_locals
  use work
  implicit none
  real :: a(3) = [2, 4, 6]
  !$acc data copyin(a)
  a = 0
  if (total(a, 3) /= 56 + 6 + 3) error stop 'three'
  if (total(a, 2) /= 20 + 3 + 2) error stop 'two'
  !$acc end data
  print '(a)', 'PASS'
end program
