! Reference counts, sections, components and the runtime's routines. The two copies of an array are given different
! values, so that each check shows which was used.
! flags: -acc
module fields
  implicit none
  type field
    integer :: n = 0
    integer, allocatable :: v(:)
    integer, pointer :: w(:) => null()
  contains
    procedure :: double
  end type
contains
  subroutine double(this)
    class(field), intent(inout) :: this
    integer :: i
    !$acc parallel loop present(this%v)
    do i = 1, this%n
      this%v(i) = 2*this%v(i)
    end do
  end subroutine
end module

program data_clauses
  use fields
  use openacc
  implicit none
  call counts()
  call sections()
  call aliases()
  call components()
  call conditions()
  call routines()
  call dummies()
  call left_behind(1)
  call left_behind(2)
  print '(a)', 'PASS'
contains
  subroutine check(name, holds)
    character(*), intent(in) :: name
    logical, intent(in) :: holds
    if (holds) return
    print *, 'failed: ', name
    error stop
  end subroutine

  subroutine counts()
    integer :: a(4)
    a = 1
    !$acc enter data copyin(a)
    a = 2
    !$acc enter data copyin(a)
    !$acc kernels copy(a)
    a = a + 10
    !$acc end kernels
    call check('a present array is not copied', all(a == 2))
    !$acc exit data copyout(a)
    call check('the first exit only counts', all(a == 2))
    !$acc exit data copyout(a)
    call check('the last exit copies', all(a == 11) .and. .not. acc_is_present(a))
    !$acc enter data create(a)
    !$acc enter data create(a)
    !$acc exit data delete(a) finalize
    call check('finalize', .not. acc_is_present(a))
    !$acc data copyin(a) copyout(a)
    !$acc exit data delete(a)
    !$acc serial
    a(1) = a(2) + 1
    !$acc end serial
    !$acc end data
    call check('a construct outlasts exit data', a(1) == 12)
  end subroutine

  subroutine sections()
    integer :: a(-2:7), b(4, 0:3), i, j
    a = 0
    b = 0
    !$acc data copy(a(3:5), b(2:3, 1:2))
    !$acc parallel loop
    do i = 3, 5
      a(i) = i
    end do
    !$acc parallel loop collapse(2)
    do j = 1, 2
      do i = 2, 3
        b(i, j) = 10*i + j
      end do
    end do
    b(1, 2) = -1
    !$acc update self(a(4:4))
    call check('update of a section', all(a(3:5) == [0, 4, 0]))
    !$acc end data
    call check('a section with a lower bound', sum(a) == 12 .and. a(5) == 5)
    call check('a section with gaps', b(3, 2) == 32 .and. b(1, 2) == -1 .and. sum(b) == 105)
    !$acc enter data copyin(b(:, 0), b(:, 3))
    !$acc kernels present(b(:, 3))
    b(:, 3) = 5
    !$acc end kernels
    !$acc exit data delete(b(:, 0)) copyout(b(:, 3))
    call check('one of two parts', all(b(:, 3) == 5))
  end subroutine

  subroutine aliases()
    integer, target :: a(8)
    integer, pointer :: p(:), q(:)
    integer :: i
    a = [(i, i = 1, 8)]
    p => a(1:6)
    q => a(5:8)
    !$acc kernels
    do i = 1, 4
      q(i) = p(i + 2) + q(i)
    end do
    !$acc end kernels
    call check('overlapping pointers', all(a == [1, 2, 3, 4, 8, 10, 15, 18]))
  end subroutine

  subroutine components()
    type(field) :: f, many(3)
    integer, target :: spare(2)
    integer :: i, k
    f%n = 3
    f%v = [1, 2, 3]
    !$acc enter data copyin(f, f%v)
    call f%double()
    !$acc update self(f)
    call check('the host keeps its own pointers', all(f%v == [1, 2, 3]))
    !$acc exit data copyout(f%v) delete(f)
    call check('a component', all(f%v == [2, 4, 6]))

    spare = 7
    !$acc enter data copyin(spare)
    do k = 1, 3
      many(k)%n = k
      allocate(many(k)%v(k), source=k)
      many(k)%w => spare
    end do
    !$acc enter data copyin(many)
    do k = 1, 3
      !$acc enter data copyin(many(k)%v) attach(many(k)%w)
      many(k)%v = 0
    end do
    spare = 0
    !$acc parallel loop default(present)
    do k = 1, 3
      do i = 1, many(k)%n
        many(k)%v(i) = many(k)%v(i) + many(k)%w(2)
      end do
    end do
    do k = 1, 3
      !$acc exit data copyout(many(k)%v) detach(many(k)%w)
    end do
    !$acc exit data copyout(many) delete(spare)
    call check('attached components', all(many(3)%v == 10) .and. associated(many(2)%w, spare))
  end subroutine

  subroutine conditions()
    integer :: a(4), t, i
    integer, allocatable :: never(:)
    logical :: on_gpu
    a = 1
    t = 5
    !$acc data copyin(a) copy(never, never(1:2))
    do i = 0, 1
      on_gpu = i == 1
      !$acc parallel if(on_gpu) no_create(never)
      t = 100
      a(1) = merge(t, 2, acc_on_device(acc_device_nvidia))
      if (a(2) == 0) never(1) = 0
      !$acc end parallel
      call check('if', a(1) == 2 .and. t == 5)
    end do
    !$acc update self(a) if(.false.)
    call check('update if', a(1) == 2)
    !$acc update self(a, t) if_present
    call check('if_present', a(1) == 100)
    !$acc end data
    call acc_set_device_type(acc_device_host)
    !$acc kernels create(a)
    a = 3
    !$acc end kernels
    call acc_set_device_type(acc_device_nvidia)
    call check('the host as the device', all(a == 3))
  end subroutine

  subroutine routines()
    real(8) :: a(4), b(4)
    type(c_devptr) :: memory
    a = 1
    call acc_copyin(a)
    a = 2
    call acc_update_device(a(2), 8)
    call acc_memcpy_from_device(b, acc_deviceptr(a), 32)
    call acc_delete_async(a, 1)
    call acc_wait_all()
    call check('lengths in bytes', all(b == [1, 2, 1, 1]) .and. .not. acc_is_present(a))
    memory = acc_malloc(32)
    call acc_memcpy_to_device(memory, b, 32)
    call acc_map_data(a, memory, 32)
    !$acc kernels async(2)
    a = a + 1
    !$acc end kernels
    !$acc update self(a) wait(2) async(3)
    !$acc wait(3)
    call acc_unmap_data(a)
    call acc_free(memory)
    call check('mapped memory', all(a == [2, 3, 2, 2]) .and. acc_async_test(2))
  end subroutine

  ! Neither array is taken off the device, and the next call's get the same addresses.
  subroutine left_behind(value)
    integer, intent(in) :: value
    integer :: local(4), total, i
    integer, allocatable :: allocated(:)
    local = value
    allocated = local
    !$acc enter data copyin(local, allocated)
    total = 0
    !$acc parallel loop reduction(+:total) present(local, allocated)
    do i = 1, 4
      total = total + local(i) + allocated(i)
    end do
    call check('a copy ends with its variable', total == 8*value)
  end subroutine

  subroutine dummies()
    integer :: a(6)
    a = 1
    call add(3, a)
    call check('an assumed size is taken from the loop', all(a == [2, 2, 2, 1, 1, 1]))
    call add(2, a(4:), a)
    call check('an optional array', all(a == [2, 2, 2, 4, 4, 1]))
    call scale(a(1:6:2), .true.)
    call check('declare, with an early return', all(a == [6, 2, 6, 4, 12, 1]))
    !$acc data copyin(a)
    call scale(a, .true.)
    !$acc exit data copyout(a)
    !$acc end data
    call check('a copyout that matches no entry', all(a == [18, 6, 18, 12, 36, 3]))
    call leave_early(a)
    call check('jumps out of data constructs', all(a == [90, 30, 90, 60, 180, 15]) .and. .not. acc_is_present(a))
  end subroutine

  subroutine leave_early(a)
    integer :: a(6), round, top, i
    !$acc data copy(a)
    do round = 1, 3
      !$acc data present(a)
      if (round == 1) cycle
      top = 0
      !$acc parallel loop reduction(top)
      do i = 1, 6
        a(i) = 5*a(i)
        top = max(top, a(i))
      end do
      if (top == 180) return
      !$acc end data
    end do
    !$acc end data
    error stop 'no return'
  end subroutine

  subroutine add(n, x, y)
    integer :: n, x(0:*), i
    integer, optional :: y(2)
    !$acc parallel loop copyin(y(1:2))
    do i = 1, n
      x(i - 1) = x(i - 1) + 1
    end do
    if (n == 3) return
    !$acc parallel loop copy(x(0:n - 1))
    do i = 1, n
      if (present(y)) x(i - 1) = x(i - 1) + y(i)
    end do
  end subroutine

  subroutine scale(x, early)
    integer :: x(:)
    logical :: early
    !$acc declare copy(x)
    !$acc kernels present(x)
    x = 3*x
    !$acc end kernels
    if (early) return
    error stop
  end subroutine
end program
