! Routines in another file, which their callers only name. A private dummy is not shared, and an unused common is no harm.
! flags: -acc
real(8) function dot(n, x, y)
  !$acc routine(dot) vector
  integer, intent(in) :: n
  real(8), intent(in) :: x(*), y(*)
  real(8) :: total
  common /sizes/ unused
  total = 0
  !$acc loop vector reduction(+:total)
  do i = 1, n
    total = total + x(i)*y(i)
  end do
  dot = total
end function

subroutine reverse(n, x, work)
  !$acc routine seq
  real(8) :: x(n), work(2)
  !$acc loop seq private(work)
  do i = 1, n/2
    work = [x(i), x(n + 1 - i)]
    x(i) = work(2)
    x(n + 1 - i) = work(1)
  end do
end subroutine
