! Compute regions give the results of the same statements run in order, whatever runs in parallel.
! flags: -acc
program regions
  implicit none
  integer, parameter :: n = 300
  call dependences()
  call scalars()
  call control_flow()
  call privates(5)
  call reductions()
  call atomics()
  call array_syntax()
  print '(a)', 'PASS'
contains
  subroutine check(name, holds)
    character(*), intent(in) :: name
    logical, intent(in) :: holds
    if (holds) return
    print *, 'failed: ', name
    error stop
  end subroutine

  subroutine dependences()
    integer :: a(n), b(n, 4), bins(3), i, j
    a = 1
    b = 1
    bins = 0
    !$acc kernels
    do i = 2, n
      a(i) = a(i) + a(i - 1)
    end do
    do j = 2, 4
      do i = 1, n
        b(i, j) = b(i, j - 1) + a(i)
      end do
    end do
    do i = 1, n
      bins(mod(i, 3) + 1) = bins(mod(i, 3) + 1) + 1
    end do
    do 10 j = 1, 4
      do 10 i = j, n
10      b(i, j) = -b(i, j)
    !$acc end kernels
    call check('dependences', a(n) == n .and. b(n, 4) == -1 - 3*n .and. b(3, 4) == 10 .and. all(bins == n/3))
  end subroutine

  subroutine scalars()
    integer :: a(n), i, t, last, found, limit, sizes(2)
    logical :: any_large
    a = [(i, i = 1, n)]
    any_large = .false.
    found = 0
    !$acc kernels
    do i = 1, n
      last = 2*a(i)
      a(i) = last
    end do
    do i = 1, n
      if (a(i) > n) any_large = .true.
    end do
    !$acc loop independent
    do i = 1, n
      if (a(i) == 14) then
        found = i
        a(i) = found
      end if
    end do
    !$acc end kernels
    call check('scalars that outlive a loop', last == 2*n .and. any_large .and. found == 7)

    t = 1
    !$acc parallel
    t = t + a(2)
    !$acc loop
    do i = 1, n
      a(i) = t
    end do
    !$acc end parallel
    call check('firstprivate', t == 1 .and. all(a == 5))

    limit = 2
    sizes = 3
    !$acc enter data copyin(limit, sizes)
    !$acc kernels
    limit = limit + 1
    sizes(2) = 4
    !$acc end kernels
    t = limit
    limit = 0
    !$acc kernels
    do i = limit, sizes(2)
      a(i) = limit
    end do
    !$acc end kernels
    !$acc exit data delete(limit, sizes)
    call check('a present scalar', t == 2 .and. all(a(2:5) == [5, 3, 3, 5]))
  end subroutine

  subroutine control_flow()
    real :: a(n), error
    integer :: i, pass, passes
    a = 64
    pass = -1
    !$acc kernels
    sweeps: do pass = 1, 100
      error = 0
      do i = 1, n
        a(i) = a(i)/2
        error = max(error, a(i))
      end do
      if (pass == 1) then
        cycle
      else if (error < 1) then
        exit sweeps
      end if
    end do sweeps
    passes = pass
    do while (sum(a) < 4*n)
      a = a*2
    end do
    do i = 1, n
      if (i == 9) exit
      a(i) = 0
    end do
    !$acc end kernels
    call check('control flow', passes == 7 .and. a(8) == 0 .and. a(9) == 4)
  end subroutine

  subroutine privates(m)
    integer, intent(in) :: m
    integer :: a(n), small(3), large(0:400), sized(m), table(2), t, i, k
    integer, target :: b(2, n)
    integer, pointer :: column(:)
    table = [10, 20]
    small = -1
    t = -1
    !$acc parallel firstprivate(table) copyout(b)
    !$acc loop gang private(small, large, sized, t, column)
    do i = 1, n
      small = i
      !$acc loop vector private(i, k)
      do k = 0, 400
        large(k) = i + k
      end do
      sized = [(k*i, k = 1, m)]
      t = table(1)
      table(1) = i
      column => b(:, i)
      column = table(1) + table(2)
      a(i) = sum(small) + large(400) + sum(sized)
    end do
    !$acc end parallel
    call check('private arrays', all(a == [(19*i + 400, i = 1, n)]) .and. all(b(2, :) == [(i + 20, i = 1, n)]))
    call check('the originals are as they were', all(small == -1) .and. t == -1 .and. table(1) == 10)
  end subroutine

  subroutine reductions()
    integer :: total, gangs, rows(4), histogram(0:2), t, i, j
    real(8) :: on_device
    complex :: z
    logical :: all_positive
    total = 5
    z = 0
    all_positive = .true.
    histogram = 1
    !$acc parallel loop tile(8, *) reduction(+:total, z, histogram) reduction(.and.:all_positive)
    do j = 1, 4
      do i = 1, n
        total = total + 1
        z = z + (1, -1)
        histogram(mod(i, 3)) = histogram(mod(i, 3)) + 1
        all_positive = all_positive .and. i > 1
      end do
    end do
    call check('reductions', total == 5 + 4*n .and. z == 4*n*(1, -1) .and. all(histogram == 401) .and. .not. all_positive)
    !$acc parallel loop gang private(t)
    do j = 1, 4
      t = 0
      !$acc loop vector reduction(+:t)
      do i = 1, n
        t = t + j
      end do
      rows(j) = t
    end do
    call check('an inner reduction', all(rows == n*[1, 2, 3, 4]))
    on_device = 1
    !$acc data copy(on_device)
    !$acc parallel loop reduction(+:on_device) async
    do i = 1, n
      on_device = on_device + 1
    end do
    !$acc wait
    call check('a present variable stays on the device', on_device == 1)
    !$acc end data
    gangs = 0
    !$acc parallel num_gangs(6) reduction(+:gangs)
    gangs = gangs + 1
    !$acc end parallel
    call check('gangs', on_device == n + 1 .and. gangs == 6)
  end subroutine

  subroutine atomics()
    integer :: next, ticket, seen(n), i, copy
    real(8) :: x
    logical :: odd
    next = 0
    seen = 0
    x = 1
    odd = .false.
    !$acc parallel loop copy(next, x, odd) private(ticket, copy)
    do i = 1, n
      !$acc atomic capture
      next = next + 1
      ticket = next
      !$acc end atomic
      !$acc atomic write
      seen(ticket) = 1
      !$acc atomic read
      copy = seen(ticket)
      !$acc atomic
      x = copy - x
      !$acc atomic update
      odd = odd .neqv. i > 1
    end do
    call check('atomics', next == n .and. all(seen == 1) .and. x == 1 .and. odd)
  end subroutine

  subroutine array_syntax()
    type point
      real :: x, y
    end type
    real :: a(n), b(n, 2), norm
    type(point) :: p(n)
    complex :: z(n)
    integer :: i
    a = [(i, i = 1, n)]
    p = point(1, 2)
    !$acc kernels
    a(2:) = a(:n - 1)
    b(:, 1) = a/maxval(a)
    b(:, 2) = twice(a) + p%y
    where (a > 2) a = 0
    p(2:3)%x = a(1)*9
    norm = sqrt(sum(a**2) + 3)
    z = (2, 1)
    z = z*(0, -1)*dble(z(2))
    a(1:2) = matmul(reshape([0., 1., 1., 0.], [2, 2]), a(2:3))
    !$acc end kernels
    call check('array syntax', b(n, 1) == 1 .and. b(4, 2) == 8 .and. norm == 3 .and. all(a(1:4) == [2, 1, 2, 0]))
    call check('complex constants', all(z == (2, -4)))
    call check('a component of each element', all(p(1:4)%x == [1, 9, 9, 1]))
  end subroutine

  elemental real function twice(x)
    real, intent(in) :: x
    twice = 2*x
  end function
end program
