! What the host shim calls. The procedures are written in C++ and read gfortran's own array descriptors.
!
! `site` is a literal such as 'saxpy.cuf:12: a_d'. Data dummies are TARGET so that gfortran knows their addresses
! escape; a launcher's cuf_data dummies need TARGET for the same reason. A dummy declared NUMBER takes an integer or
! logical scalar of any kind.
#define ANY type(*), dimension(..), target
#define OBJECTS class(*), dimension(..), target
#define NUMBER type(*), dimension(..), intent(in)
#define SITE character(*), intent(in) :: site
#define VIEW type(cuf_data), intent(in), target

module cuf2cu_runtime
  use, intrinsic :: iso_c_binding, only: c_ptr, c_funptr, c_int, c_long_long, c_f_pointer
  implicit none
  private :: c_ptr, c_funptr, c_int, c_long_long

  ! The shim imports these, and c_f_pointer, under other names where the program's own names hide them.
  intrinsic :: lbound, ubound, size, shape, allocated, associated, int, any, merge, transfer, present, null, len, kind, loc

  !> cuf::View. The last extent of an assumed-size array means nothing.
  type, bind(c) :: cuf_data
    type(c_ptr) :: address
    integer(c_long_long) :: element_bytes
    integer(c_int) :: type, rank
    integer(c_long_long) :: lower(7), extent(7), stride_bytes(7)
  end type

  !> cuf::Launch.
  type, bind(c) :: cuf_config
    type(c_ptr) :: site
    integer(c_long_long) :: site_length, grid(3), block(3), shared_bytes
    type(c_ptr) :: stream
  end type

  !> The storage of one module or saved variable, on every device.
  type :: cuf_slot
    integer(8) :: state = 0
  end type

  !> Where memory comes from. cuf_device_objects is device data that gfortran must initialise or walk on the host.
  integer(4), parameter :: cuf_device = 1, cuf_managed = 2, cuf_pinned = 3, cuf_device_objects = 4, cuf_constant = 5

  ! Views. None of these reads the data. gfortran 7 crashes if a function's prefix gives a derived type here.
  interface
    !> The address is null when x is absent, unallocated or not associated. Lower bounds default to 1.
    pure function cuf_view(x, lower)
      import
      type(cuf_data) :: cuf_view
      ANY, intent(in), optional :: x
      integer(8), intent(in), optional :: lower(*)
    end function

    !> The same for types with bindings or finalizers, which type(*) does not take.
    pure function cuf_view_objects(x, lower)
      import
      type(cuf_data) :: cuf_view_objects
      OBJECTS, intent(in), optional :: x
      integer(8), intent(in), optional :: lower(*)
    end function

    !> A component section such as a%x: the shape and strides of `whole`, the address, type and size of `first`.
    pure function cuf_part(whole, first)
      import
      type(cuf_data) :: cuf_part
      VIEW :: whole, first
    end function

    pure function cuf_no_data()
      import
      type(cuf_data) :: cuf_no_data
    end function

    pure integer(8) function cuf_extent(view, d)
      import
      VIEW :: view
      NUMBER :: d
    end function

    pure function cuf_pointer(view)
      import
      type(c_ptr) :: cuf_pointer
      VIEW :: view
    end function

    !> For a dummy declared as a(n, *) or a(n, 1): its last extent becomes all that its allocation has room for.
    pure function cuf_open_ended(view)
      import
      type(cuf_data) :: cuf_open_ended
      VIEW :: view
    end function

    !> Has a module's data routine give its variable number `which` its memory.
    pure subroutine cuf_place(routine, which)
      import
      type(c_funptr), value :: routine
      integer(4), value :: which
    end subroutine

    !> Whether assigning `from` must give the allocatable `to` a new shape: that of `from`, or of its `dimensions`.
    !> False when `from` has no data, which the transfer then reports.
    pure logical(4) function cuf_resizes(to, from, dimensions)
      import
      VIEW :: to, from
      integer(8), intent(in), optional :: dimensions(*)
    end function

    !> The stream tied to the array, or else the thread's default stream.
    pure integer(8) function cuf_stream_of(view)
      import
      VIEW :: view
    end function

    !> Whether kernels can use it: device, managed or constant memory.
    pure logical(4) function cuf_is_device(view)
      import
      VIEW :: view
    end function
  end interface

  ! Allocation:  call cuf_next(cuf_device, site); allocate(a(n)); call cuf_made(cuf_view(a))
  ! The thread's next malloc is diverted, so the ALLOCATE names one object, and its bounds need no temporaries.
  interface
    !> Failure stops the program. Pinned memory falls back to pageable.
    pure subroutine cuf_next(space, site, stream)
      integer(4), intent(in) :: space
      SITE
      NUMBER, optional :: stream
    end subroutine

    !> For an ALLOCATE with stat=: on failure malloc returns null.
    pure subroutine cuf_next_checked(space, site, stream)
      integer(4), intent(in) :: space
      SITE
      NUMBER, optional :: stream
    end subroutine

    !> The next malloc returns `address`, and freeing that does not release its owner.
    pure subroutine cuf_next_alias(address)
      import
      type(c_ptr), intent(in), target :: address
    end subroutine

    !> Ends the diversion, and stops the program if the array did not get the memory. `pinned` is any logical.
    pure subroutine cuf_made(view, pinned)
      import
      VIEW :: view
      ANY, intent(inout), optional :: pinned
    end subroutine
  end interface

  ! Static data gets zeroed storage at its first use on each device, and again after cudaDeviceReset:
  !   if (cuf_moved(s)) then
  !     if (allocated(x)) deallocate(x)
  !     call cuf_next_static(s, cuf_device, site); allocate(x(n))
  !     if (cuf_placed(s)) <upload the initial value>
  !   end if
  ! The functions are not PURE, because gfortran would drop or merge their calls. To keep other threads out until the
  ! value is there, end instead with:  if (cuf_is_fresh(s)) <upload>;  if (cuf_placed(s)) continue
  interface
    !> When true, holds a lock until cuf_placed.
    logical(4) function cuf_moved(slot)
      import
      type(cuf_slot), target :: slot
    end function

    pure subroutine cuf_next_static(slot, space, site)
      import
      type(cuf_slot), intent(in), target :: slot
      integer(4), intent(in) :: space
      SITE
    end subroutine

    !> Whether the storage was made just now.
    logical(4) function cuf_is_fresh(slot)
      import
      type(cuf_slot), target :: slot
    end function

    !> Releases the lock, and returns cuf_is_fresh.
    logical(4) function cuf_placed(slot)
      import
      type(cuf_slot), target :: slot
    end function
  end interface

  ! Transfers have the meaning of assignment: a scalar fills, numbers and logicals convert, characters pad, and the
  ! sides may overlap. Unequal shapes and unallocated data stop the program.
  interface
    pure subroutine cuf_upload(to, from, site)
      import
      VIEW :: to
      ANY, intent(in), optional :: from
      SITE
    end subroutine

    pure subroutine cuf_upload_objects(to, from, site)
      import
      VIEW :: to
      OBJECTS, intent(in), optional :: from
      SITE
    end subroutine

    pure subroutine cuf_download(to, from, site)
      import
      ANY, intent(inout), optional :: to
      VIEW :: from
      SITE
    end subroutine

    pure subroutine cuf_download_objects(to, from, site)
      import
      OBJECTS, intent(inout), optional :: to
      VIEW :: from
      SITE
    end subroutine

    !> Device or managed data on both sides.
    pure subroutine cuf_copy(to, from, site)
      import
      VIEW :: to, from
      SITE
    end subroutine

    !> Waits for the device and checks for failures, before host code reads managed data.
    pure subroutine cuf_wait(site)
      SITE
    end subroutine

    !> A contiguous copy on the device, or `view` itself if it is contiguous. Assign the result to a variable.
    pure function cuf_pack(view, site)
      import
      type(cuf_data) :: cuf_pack
      VIEW :: view
      SITE
    end function

    !> Copies back if `written`, and releases the copy.
    pure subroutine cuf_unpack(view, packed, written, site)
      import
      VIEW :: view, packed
      NUMBER :: written
      SITE
    end subroutine

    ! The same for host data.
    pure function cuf_pack_on_host(view, site)
      import
      type(cuf_data) :: cuf_pack_on_host
      VIEW :: view
      SITE
    end function

    pure subroutine cuf_unpack_on_host(view, packed, written, site)
      import
      VIEW :: view, packed
      NUMBER :: written
      SITE
    end subroutine

    !> Stores only a value that differs, since x may be a constant.
    pure subroutine cuf_write_back(x, copy)
      complex(8), intent(in), target :: x, copy
    end subroutine

    !> grid and block: an integer, a dim3, or an integer array in which 0 means `*`; absent means `*`.
    pure function cuf_launch(site, grid, block, bytes, stream)
      import
      type(cuf_config) :: cuf_launch
      SITE
      NUMBER, optional :: grid, block, bytes, stream
    end function
  end interface

  ! cuf_fetch(x, site) is a host copy of device data of any numeric or logical type and any rank.
#define FETCH(T, name, shape, extents) pure function name(x, site) result(r); T, intent(in), target :: x shape; SITE; T :: r extents; end function
#define E(d) size(x, d, 8)
#define FETCH_RANKS(T, tag) \
  FETCH(T, cuf_fetch_/**/tag/**/_0, , ); \
  FETCH(T, cuf_fetch_/**/tag/**/_1, (:), (E(1))); \
  FETCH(T, cuf_fetch_/**/tag/**/_2, (:,:), (E(1),E(2))); \
  FETCH(T, cuf_fetch_/**/tag/**/_3, (:,:,:), (E(1),E(2),E(3))); \
  FETCH(T, cuf_fetch_/**/tag/**/_4, (:,:,:,:), (E(1),E(2),E(3),E(4))); \
  FETCH(T, cuf_fetch_/**/tag/**/_5, (:,:,:,:,:), (E(1),E(2),E(3),E(4),E(5))); \
  FETCH(T, cuf_fetch_/**/tag/**/_6, (:,:,:,:,:,:), (E(1),E(2),E(3),E(4),E(5),E(6))); \
  FETCH(T, cuf_fetch_/**/tag/**/_7, (:,:,:,:,:,:,:), (E(1),E(2),E(3),E(4),E(5),E(6),E(7)))
  interface cuf_fetch
    FETCH_RANKS(integer(1),i1)
    FETCH_RANKS(integer(2),i2)
    FETCH_RANKS(integer(4),i4)
    FETCH_RANKS(integer(8),i8)
    FETCH_RANKS(logical(1),l1)
    FETCH_RANKS(logical(2),l2)
    FETCH_RANKS(logical(4),l4)
    FETCH_RANKS(logical(8),l8)
    FETCH_RANKS(real(4),r4)
    FETCH_RANKS(real(8),r8)
    FETCH_RANKS(complex(4),c4)
    FETCH_RANKS(complex(8),c8)
  end interface

contains

  !> Takes the status of a function that the program calls as a subroutine.
  subroutine cuf_ignore(status)
    integer(4), intent(in) :: status
    if (status /= 0) continue
  end subroutine

  !> A copy at a multiple of 16 bytes.
  pure function cuf_aligned(x)
    complex(8), allocatable :: cuf_aligned
    complex(8), intent(in) :: x
    cuf_aligned = x
  end function

  !> For character scalars. gfortran 16 gives type(*) a wrong length for a literal, a substring or an expression, and
  !> the right one for a whole dummy.
  pure function cuf_view_text(x)
    type(cuf_data) :: cuf_view_text
    character(*), intent(in), optional, target :: x
    cuf_view_text = cuf_no_data()
    if (present(x)) cuf_view_text = cuf_view(x)
  end function

  pure subroutine cuf_upload_text(to, from, site)
    VIEW :: to
    character(*), intent(in), target :: from
    SITE
    call cuf_upload(to, from, site)
  end subroutine

  !> The subscripts of an array's element at `position`, all counted from 1; zeros for position 0.
  pure function cuf_subscripts(position, view) result(subscripts)
    integer(8), intent(in) :: position
    type(cuf_data), intent(in) :: view
    integer(8) :: subscripts(view%rank), rest
    integer :: d
    subscripts = 0
    if (position == 0) return
    rest = position - 1
    do d = 1, view%rank
      subscripts(d) = mod(rest, view%extent(d)) + 1
      rest = rest/view%extent(d)
    end do
  end function
end module
