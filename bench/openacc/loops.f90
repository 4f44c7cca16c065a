! Times OpenACC loops on data that is already on the GPU. Build it with each compiler, and compare the lines:
!
!   cuf2cu -acc -O3 bench/openacc/loops.f90
!   gfortran -fopenacc -O3 -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80 bench/openacc/loops.f90
module cases
  implicit none
contains
  subroutine stencil(a, b, n)
    integer :: n, i, j, k
    real(8) :: a(n,n,n), b(n,n,n)
    !$acc parallel loop gang vector collapse(3) present(a, b)
    do k = 2, n - 1
      do j = 2, n - 1
        do i = 2, n - 1
          b(i,j,k) = (a(i-1,j,k) + a(i+1,j,k) + a(i,j-1,k) + a(i,j+1,k) + a(i,j,k-1) + a(i,j,k+1) + a(i,j,k))/7
        end do
      end do
    end do
  end subroutine

  subroutine total(a, n, s)
    integer :: n, i
    real(8) :: a(n), s
    s = 0
    !$acc parallel loop gang vector reduction(+:s) present(a)
    do i = 1, n
      s = s + a(i)
    end do
  end subroutine

  subroutine column_products(a, b, rows, columns)
    integer :: rows, columns, i, j
    real(8) :: a(rows,columns), b(columns), s
    !$acc parallel loop gang private(s) present(a, b)
    do j = 1, columns
      s = 0
      !$acc loop vector reduction(+:s)
      do i = 1, rows
        s = s + a(i,j)*a(i,1)
      end do
      b(j) = s
    end do
  end subroutine

  subroutine sparse_product(a, b, starts, columns, rows, entries)
    integer :: rows, entries, starts(rows + 1), columns(entries), i, k
    real(8) :: a(entries), b(rows), s
    !$acc parallel loop gang private(s) present(a, b, starts, columns)
    do i = 1, rows
      s = 0
      !$acc loop vector reduction(+:s)
      do k = starts(i), starts(i + 1) - 1
        s = s + a(k)*a(columns(k))
      end do
      b(i) = s
    end do
  end subroutine
end module

program loops
  use cases
  implicit none
  integer, parameter :: most = 2**27, row_length = 27
  real(8), allocatable :: a(:), b(:)
  integer, allocatable :: starts(:), columns(:)
  integer :: i
  allocate(a(most), b(most), starts(2**21 + 1), columns(row_length*2**21))
  do i = 1, most
    a(i) = mod(i, 17)
  end do
  do i = 1, size(starts)
    starts(i) = 1 + row_length*(i - 1)
  end do
  do i = 1, size(columns)
    columns(i) = 1 + i/row_length + mod(i, 3) + 128*mod(i/3, 9)
  end do
  !$acc data copyin(a, starts, columns) create(b)
  print '(a16, a12, a12, a24)', 'case', 'size', 'us', 'checksum'
  call measure('stencil', 64)
  call measure('stencil', 512)
  call measure('sum', 2**20)
  call measure('sum', most)
  call measure('columns', 128)
  call measure('columns', 8192)
  call measure('sparse', 2**14)
  call measure('sparse', 2**21)
  !$acc end data
contains
  subroutine measure(name, n)
    character(*), intent(in) :: name
    integer, intent(in) :: n
    integer(8) :: start, finish, rate, best
    real(8) :: checksum
    integer :: round
    call clear(b)
    best = huge(best)
    do round = 1, 20
      call system_clock(start, rate)
      if (name == 'stencil') call stencil(a, b, n)
      if (name == 'sum') call total(a, n, checksum)
      if (name == 'columns') call column_products(a, b, most/n, n)
      if (name == 'sparse') call sparse_product(a, b, starts, columns, n, row_length*n)
      call system_clock(finish)
      best = min(best, finish - start)
    end do
    if (name /= 'sum') call total(b, most, checksum)
    print '(a16, i12, f12.1, es24.12)', name, n, 1d6*best/rate, checksum
  end subroutine

  subroutine clear(x)
    real(8) :: x(most)
    integer :: k
    !$acc parallel loop present(x)
    do k = 1, most
      x(k) = 0
    end do
  end subroutine
end program
