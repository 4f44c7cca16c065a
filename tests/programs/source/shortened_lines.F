c     Columns are counted after macros have shortened a line. A separate
c     procedure may ignore rank, and a list may name what is not there.
! flags: -cuda
#define A_RATHER_LONG_NAME_FOR_TWO 2
#define TWICE_THE_VALUE_OF(x) 2*x
      module sums
        interface total
          module integer function total_of(a, n)
            integer a(*), n
!dir$ ignore_tkr (r) a
          end function
        end interface
      end module

      submodule (sums) bodies
      contains
        module integer function total_of(a, n)
          integer a(*), n
          total_of = sum(a(:n))
        end function
      end submodule

      program shortened
      use sums, only: total, long_gone
      integer a(2, 2)
      a = A_RATHER_LONG_NAME_FOR_TWO + TWICE_THE_VALUE_OF(3) + 100000000 + 20
      k = TWICE_THE_VALUE_OF((1)                                        00000270
     &  ) - 1
      if (total(a, 4) /= 400000112 .or. k /= 1) error stop 'values'
      print '(a)', 'PASS'
      end
