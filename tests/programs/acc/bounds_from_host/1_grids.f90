! The bounds of a nest come from an object's functions, which are in another file and are no routines.
! flags: -acc
module grids
  implicit none
  type grid
    integer :: n = 3
  contains
    procedure :: rows
  end type
  type, extends(grid) :: padded_grid
  contains
    procedure :: rows => padded_rows
  end type
contains
  pure integer function rows(self, less)
    class(grid), intent(in) :: self
    integer, intent(in) :: less
    rows = self%n - less
  end function

  pure integer function padded_rows(self, less)
    class(padded_grid), intent(in) :: self
    integer, intent(in) :: less
    padded_rows = self%n + 2 - less
  end function
end module
