! Under -stdpar a `do concurrent` runs on the GPU, on managed allocatables and on copies of other data.
! flags: -stdpar
program do_concurrent
  use openacc
  implicit none
  integer, allocatable :: a(:, :)
  integer :: fixed(10), i, j, t, total, largest
  logical :: there(10)
  allocate(a(40, 30))
  t = 5
  total = 0
  largest = 0
  do concurrent (j = 1:30, i = 1:40) local_init(t)
    t = t + square(i)
    a(i, j) = t + j
  end do
  do concurrent (i = 1:10, mod(i, 2) == 0) reduce(+:total) reduce(max:largest)
    total = total + a(i, 1)
    largest = max(largest, a(i, 30))
  end do
  call mark(fixed, there)
  if (a(40, 30) /= 1635 .or. t /= 5 .or. total /= 250 .or. largest /= 135) error stop 1
  if (fixed(10) /= 100 .or. .not. all(there)) error stop 2
  call work_arrays(a, fixed)
  print '(a)', 'PASS'
contains
  ! An array that each iteration sets before it uses it need not be named local.
  subroutine work_arrays(a, lent)
    integer :: a(:, :), lent(:), work(3), sums(30), i, j, k
    work(3) = 100
    do concurrent (j = 1:30)
      do k = 1, 2
        work(k) = j*k
      end do
      sums(j) = sum(work)
    end do
    if (any(sums /= [(3*j + 100, j = 1, 30)])) error stop 3
    do concurrent (j = 1:30, i = 1:40)
      if (i > j) then
        work(1:2) = [i, j]
        a(i, j) = work(1) - work(2)
      end if
    end do
    do concurrent (j = 1:30)
      lent(1) = j
      sums(j) = a(35, j) + lent(1)
    end do
    if (any(sums /= 35)) error stop 4
  end subroutine

  pure integer function square(k)
    integer, intent(in) :: k
    square = k*k
  end function

  pure subroutine mark(x, on_gpu)
    integer, intent(out) :: x(:)
    logical, intent(out) :: on_gpu(:)
    integer :: k
    do concurrent (k = 1:size(x))
      x(k) = square(k)
      on_gpu(k) = acc_on_device(acc_device_not_host)
    end do
  end subroutine
end program
