! With deepcopy, a clause that names an object covers what its components hold. A routine may say that data is present.
! flags: -acc -gpu=deepcopy
module meshes
  implicit none
  type row
    integer :: weight = 1
    real, allocatable :: cells(:), unused(:)
  end type
  type mesh
    type(row) :: edge
    type(row), allocatable :: rows(:)
    integer, pointer :: order(:) => null()
  end type
contains
  subroutine scale(r)
    !$acc routine seq
    type(row) :: r
    !$acc data present(r)
    r%cells = r%weight*r%cells
    !$acc end data
  end subroutine
end module

program deep_copies
  use meshes
  use openacc
  implicit none
  type(mesh) :: m
  integer :: i
  allocate(m%rows(0:2), m%order(3))
  m%order = [2, 0, 1]
  m%edge%cells = [10.0, 20.0, 30.0]
  do i = 0, 2
    m%rows(i)%weight = i + 2
    m%rows(i)%cells = [1.0, 2.0]
  end do

  !$acc data copy(m)
  m%edge%cells = 0
  !$acc parallel loop present(m)
  do i = 1, 3
    call scale(m%rows(m%order(i)))
    m%edge%cells(i) = m%edge%cells(i) + 1
  end do
  !$acc end data
  if (any(m%edge%cells /= [11, 21, 31]) .or. any(m%rows(2)%cells /= [4, 8])) error stop 'copy'

  !$acc enter data copyin(m%rows(1:2))
  m%rows(1)%cells = [5.0, 6.0]
  !$acc update device(m%rows(1:2))
  !$acc parallel loop present(m%rows(1:2))
  do i = 1, 2
    call scale(m%rows(i))
  end do
  !$acc update self(m%rows(1))
  if (any(m%rows(1)%cells /= [15, 18]) .or. any(m%rows(2)%cells /= [4, 8])) error stop 'update'
  !$acc exit data copyout(m%rows(1:2))
  if (any(m%rows(2)%cells /= [16, 32]) .or. acc_is_present(m%rows(2)%cells)) error stop 'exit'
  print '(a)', 'PASS'
end program
