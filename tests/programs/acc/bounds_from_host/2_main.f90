program bounds_from_host
  use grids
  implicit none
  class(grid), allocatable :: g
  integer :: a(5, 5), i, j, less
  allocate(padded_grid :: g)
  a = 0
  less = 1
  !$acc parallel loop collapse(2)
  do j = 1, g%rows(0)
    do i = 1, 2*g%rows(less) - 5
      a(i, j) = 1
    end do
  end do
  if (any(a(:3, :) /= 1) .or. any(a(4:, :) /= 0)) error stop 'values'
  print '(a)', 'PASS'
end program
