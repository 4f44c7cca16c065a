program without_interfaces
  implicit none
  !$acc routine(dot) vector
  !$acc routine(reverse) seq
  real(8), external :: dot
  real(8) :: a(4, 300), norms(300), work(2), left
  complex(8) :: z(2, 300)
  integer :: j, n
  n = 4
  work = -1
  a = reshape([(j, j = 1, size(a))], shape(a))
  z = (1, 2)
  left = 0
  !$acc parallel loop reduction(-:left)
  do j = 1, 300
    call reverse(n, a(1, j), work)
    norms(j) = dot(2*2, a(:, j), z(1, j))
    left = left - dot(n, z(1, j), z(:, j))
  end do
  !$acc end parallel do
  if (any(a(:, 2) /= [8, 7, 6, 5]) .or. any(work /= -1)) error stop 'reverse'
  if (norms(1) /= 4 + 6 + 2 + 2 .or. left /= -3000) error stop 'dot'
  print '(a)', 'PASS'
end program
