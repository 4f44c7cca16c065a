! Teams of threads share the loops that lie deeper in a gang loop, and give the serial results.
! flags: -acc
program teams
  implicit none
  ! A team is a block, a warp, a part of one, or a single thread.
  call check(3, 700)
  call check(50, 130)
  call check(41, 70)
  call check(333, 9)
  call check(70, 1)
  call check(5, 0)
  print '(a)', 'PASS'
contains
  subroutine check(rows, n)
    integer, intent(in) :: rows, n
    integer :: a(n,rows), i, j
    a = reshape([(mod(i*i, 23), i = 1, n*rows)], shape(a))
    call reductions(a, rows, n)
    call private_arrays(a, rows, n)
    call sparse_rows(a, rows, n)
    call steps_in_order(a, rows, n)
    call left_in_order(a, rows, n)
  end subroutine

  subroutine reductions(a, rows, n)
    integer :: rows, n, a(n,rows), sums(rows), tops(rows), s, top, total, visits, i, j
    logical :: odd(rows), found
    complex(8) :: z, waves(rows)
    sums = 1; total = 5; visits = 0
    !$acc parallel loop gang private(s, top, found, z) reduction(+:total, visits)
    do j = 1, rows
      s = j; top = -1; found = .false.; z = (1, 2)
      !$acc loop vector reduction(+:s, total, z) reduction(max:top) reduction(.or.:found)
      do i = n, 1, -1
        s = s + a(i,j)
        total = total + a(i,j)
        top = max(top, a(i,j))
        found = found .or. a(i,j) == 13
        z = z + cmplx(a(i,j), 1, 8)
      end do
      sums(j) = sums(j) + s
      tops(j) = top; odd(j) = found; waves(j) = z
      visits = visits + 1
    end do
    if (any(sums /= 1 + [(j, j = 1, rows)] + sum(a, 1))) error stop 'sums'
    if (any(tops /= max(-1, maxval(a, 1))) .or. any(odd .neqv. any(a == 13, 1))) error stop 'other reductions'
    if (any(waves /= cmplx(1 + sum(a, 1), 2 + n, 8))) error stop 'complex'
    if (total /= 5 + sum(a) .or. visits /= rows) error stop 'reductions of the nest'
  end subroutine

  subroutine private_arrays(a, rows, n)
    integer :: rows, n, a(n,rows), b(n,rows), row(0:n), small(2), pair(2), i, j
    b = -1
    !$acc parallel loop gang private(row, small)
    do j = 1, rows
      if (mod(j, 4) == 0) cycle
      row(0) = j
      small = [2, 3]
      !$acc loop vector private(pair)
      do i = 1, n
        pair = small*a(i,j)
        row(i) = sum(pair)
      end do
      !$acc loop vector
      do i = 1, n
        b(i,j) = row(n - i)
      end do
    end do
    do j = 1, rows
      row = [j, 5*a(:,j)]
      if (any(b(:,j) /= merge(-1, row(n - 1:0:-1), mod(j, 4) == 0))) error stop 'private arrays'
    end do
  end subroutine

  subroutine sparse_rows(a, rows, n)
    integer :: rows, n, a(n*rows), starts(rows + 1), y(rows), s, i, j
    starts = [(1 + (j*j*n)/rows, j = 0, rows)]
    !$acc kernels
    do j = 1, rows
      s = 0
      do i = starts(j), starts(j + 1) - 1
        s = s + a(i)
      end do
      y(j) = s
    end do
    !$acc end kernels
    if (any(y /= [(sum(a(starts(j):starts(j + 1) - 1)), j = 1, rows)])) error stop 'sparse rows'
  end subroutine

  ! Each pass reads what other threads of the team wrote in the one before.
  subroutine steps_in_order(a, rows, n)
    integer :: rows, n, a(n,rows), b(n,0:4,rows), want(n,0:4,rows), passes(rows), i, j, k
    b = 0; b(:,0,:) = a; want = b; passes = 0
    !$acc parallel loop gang
    do j = 1, rows
      do k = 1, 4
        if (k > mod(j, 6)) exit
        passes(j) = passes(j) + 1
        !$acc loop vector
        do i = 1, n
          b(i,k,j) = b(n + 1 - i,k - 1,j) + i*passes(j)
        end do
      end do
    end do
    do j = 1, rows
      do k = 1, min(4, mod(j, 6))
        want(:,k,j) = want(n:1:-1,k - 1,j) + [(i*k, i = 1, n)]
      end do
    end do
    if (any(b /= want)) error stop 'steps'
  end subroutine

  ! These rely on an order that nothing but `vector` would take away, or on a value that the loop leaves.
  subroutine left_in_order(a, rows, n)
    integer :: rows, n, a(n,rows), y(rows), lasts(rows), last, i, j
    !$acc parallel loop
    do j = 1, rows
      y(j) = 0
      !$acc loop
      do i = 1, n
        y(j) = y(j) + a(i,j)
      end do
      last = -1
      !$acc loop vector
      do i = 1, n
        last = a(i,j)
      end do
      lasts(j) = last
    end do
    if (any(y /= sum(a, 1))) error stop 'order'
    if (n > 0) then
      if (any(lasts /= a(n,:))) error stop 'last value'
    end if
  end subroutine
end program
