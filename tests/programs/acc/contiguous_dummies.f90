! A pointer that a region never reaches may be undefined.
! An array keeps its address, and so its copy on the device, on its way to a contiguous dummy.
! flags: -acc
module steps
  implicit none
contains
  subroutine double(x)
    integer, contiguous :: x(:, :)
    integer, pointer :: unused(:)
    !$acc kernels
    x = 2*x
    if (x(1, 1) < 0) x(1, 1) = unused(1)
    !$acc end kernels
  end subroutine

  integer function total(x)
    integer, contiguous, intent(in) :: x(:, :)
    !$acc kernels present(x)
    total = sum(x)
    !$acc end kernels
  end function

  subroutine double_if_given(x)
    integer, optional :: x(:, :)
    logical :: given
    given = is_given(x)
    if (present(x) .neqv. given) error stop 'an optional array'
    if (present(x)) call double(x)
  end subroutine

  logical function is_given(x)
    integer, contiguous, optional :: x(:, :)
    is_given = present(x)
  end function

  subroutine forward(x, cube)
    integer :: x(0:, :), cube(:, :, :)
    call double_if_given(x)
    call double_if_given()
    if (size(x) > 0) call double(cube(:, :, 2))
  end subroutine
end module

program contiguous_dummies
  use steps
  implicit none
  integer, target :: a(4, 3), cube(2, 2, 2)
  integer, pointer :: p(:, :)
  integer :: counted

  a = 0
  cube = 1
  p => a
  !$acc data copy(a, cube)
  !$acc kernels
  a = 5
  !$acc end kernels
  call forward(a, cube)
  counted = total(p)
  if (counted /= 120 .or. any(a /= 0)) error stop 'the host''s data was used'
  !$acc end data
  if (any(a /= 10) .or. sum(cube) /= 12) error stop 'wrong values'
  call forward(a(::2, :), cube)
  if (any(a(::2, :) /= 20) .or. any(a(2::2, :) /= 10)) error stop 'a section with gaps'
  print '(a)', 'PASS'
end program
