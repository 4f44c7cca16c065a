// What is decided for OpenACC's loops, as -Minfo reports it.
#include "translate/translating.h"

namespace {

cuf2cu::TranslationOptions with_openacc() {
  cuf2cu::TranslationOptions options;
  options.prescan.openacc = true;
  return options;
}

/// The loop starts on line 5.
std::string verdict_in_kernels(const std::string& body) {
  const std::string source =
      "subroutine s(a, b, list, n, t)\nreal :: a(n), b(n), t\ninteger :: list(n)\n"
      "!$acc kernels\ndo i = 2, n\n" +
      body + "\nend do\n!$acc end kernels\nend\n";
  const cuf2cu::Translation result = cuf2cu::test::translated(source, with_openacc());
  return result.errors + result.info;
}

}  // namespace

TEST_CASE("a loop in kernels is parallel only if that is proved, and -Minfo says why not") {
  using cuf2cu::test::holds;
  CHECK(holds(verdict_in_kernels("a(i) = a(i) + b(i - 1)"), "case.cuf:5: parallel loop over i"));
  CHECK(holds(verdict_in_kernels("t = t + a(i)"), "reductions: Sum of t"));
  CHECK(holds(verdict_in_kernels("a(i) = a(i - 1)"), "may depend on each other through 'a'"));
  CHECK(holds(verdict_in_kernels("b(list(i)) = a(i)"), "may depend on each other through 'b'"));
  CHECK(holds(verdict_in_kernels("a(i) = t\nt = b(i)"), "'t' carries a value from one iteration to the next"));
  CHECK(holds(verdict_in_kernels("t = b(i)\na(i) = t"), "'t' may be used after the loop"));
  CHECK(holds(verdict_in_kernels("if (a(i) < 0) exit\nb(i) = 1"), "it can end early"));
}

TEST_CASE("a loop that claims independence runs in order if its iterations must meet") {
  const auto runs_in_order = [](const std::string& body) {
    const std::string source =
        "subroutine s(a, c, n)\nreal :: a(n, n), c(n)\n!$acc parallel loop collapse(2)\n"
        "do j = 1, n\ndo k = 1, n\n" +
        body + "\nend do\nend do\nend\n";
    return cuf2cu::test::holds(cuf2cu::test::translated(source, with_openacc()).info,
                               "meet in the same element of 'c'");
  };
  CHECK(runs_in_order("c(j) = c(j) + a(j, k)"));
  CHECK(runs_in_order("do m = k, k + 1\ni = j\nc(i) = c(i) + a(i, m)\nend do"));
  CHECK_FALSE(runs_in_order("i = k + n*j\nc(i) = c(i) + a(j, k)"));
  CHECK_FALSE(runs_in_order("if (k == 1) c(j) = c(j) + a(j, k)"));
  CHECK_FALSE(runs_in_order("!$acc atomic\nc(j) = c(j) + a(j, k)"));
}

TEST_CASE("do concurrent gives each iteration its own work array, unless other code may read it") {
  const auto verdict = [](const std::string& after) {
    cuf2cu::TranslationOptions options = with_openacc();
    options.stdpar = true;
    return cuf2cu::test::translated(
               "real :: y(9), w(2)\ndo concurrent (i = 1:9)\nw(1) = i\nw(2) = 2\ny(i) = sum(w)\nend do\n" + after +
                   "\nend\n",
               options)
        .info;
  };
  CHECK(cuf2cu::test::holds(verdict("print *, y"), "private: w"));
  CHECK(cuf2cu::test::holds(verdict("print *, w"), "one thread runs this loop"));
}

TEST_CASE("complex constants do not keep an array assignment from being a kernel") {
  for (const std::string value : {"(0d0, 1d0)", "zero", "z*(0, -1)*dble(w(1))"}) {
    const std::string source =
        "subroutine s(z, w)\ncomplex(8) :: z(:), w(:)\ncomplex(8), parameter :: zero = 0\n"
        "!$acc kernels\nz = " +
        value + "\n!$acc end kernels\nend\n";
    CHECK(cuf2cu::test::holds(cuf2cu::test::translated(source, with_openacc()).info, "runs as one kernel"));
  }
}

TEST_CASE("a host function is refused in a loop's bound, since it cannot see what the device has changed") {
  const auto errors = [](const std::string& bound) {
    const std::string source =
        "subroutine s(a, n)\ninterface\npure integer function last(n)\nintent(in) n\nend\nend interface\nreal :: a(n, "
        "n)\n"
        "!$acc parallel loop\ndo j = 1, last(n)\n!$acc loop\ndo i = 1, last(" +
        bound + ")\na(i, j) = 0\nend do\nend do\nend\n";
    return cuf2cu::test::translated(source, with_openacc()).errors;
  };
  CHECK(cuf2cu::test::holds(errors("n"), "host-call-in-device-code"));
  CHECK(cuf2cu::test::holds(errors("j"), "host-call-in-device-code"));
}

TEST_CASE("a team shares a deeper loop only if that is safe, and runs along memory") {
  const auto is_shared = [](const std::string& inner, const std::string& after = "a(i) = r") {
    return cuf2cu::test::holds(
        verdict_in_kernels("r = 0\ndo k = list(i - 1), list(i)\n" + inner + "\nend do\n" + after),
        "case.cuf:7: a team of threads shares this loop");
  };
  CHECK(is_shared("r = r + b(k)"));
  CHECK_FALSE(is_shared("r = r + b(i)*k"));
  CHECK_FALSE(is_shared("r = r*2 + b(k)"));
  CHECK_FALSE(is_shared("r = r + b(k)", "a(i) = r + k"));
}

TEST_CASE("a declaration inside host_data is left to the host compiler") {
  cuf2cu::test::check_diagnostics("real :: a(4)\n!$acc host_data use_device(a)\nreal :: x\n!$acc end host_data\nend\n",
                                  with_openacc());
}

TEST_CASE("-Msave leaves the locals of a routine to each thread") {
  const std::string source =
      "subroutine s(x, n)\n!$acc routine seq\nreal :: work(3)\nwork = x\nx = work(n)\nend\n"
      "real :: a(9)\n!$acc parallel loop\ndo i = 1, 9\ncall s(a(i), 2)\nend do\nend\n";
  cuf2cu::TranslationOptions saving = with_openacc();
  saving.saves_locals = true;
  const std::string plain = cuf2cu::test::translated(source, with_openacc()).cuda;
  CHECK(cuf2cu::test::holds(plain, "work"));
  CHECK(cuf2cu::test::translated(source, saving).cuda == plain);
}
