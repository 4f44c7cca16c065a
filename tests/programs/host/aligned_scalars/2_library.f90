integer function twice(z, result, a) bind(c, name='twice')
  complex(8) :: z, result
  real :: a(*)
  result = 2*z
  twice = int(mod(loc(z), 16) + mod(loc(result), 16))
end function
