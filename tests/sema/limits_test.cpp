// Definitions that are circular, contradictory or too large must be refused at their line.
#include "parse/scanned.h"
#include "translate/translating.h"

namespace {

using cuf2cu::syntax::repeated;
using cuf2cu::test::check_diagnostics;
using cuf2cu::test::holds;
using cuf2cu::test::translated;

std::string kernel_with(const std::string& body, const std::string& specification = "") {
  return "module m\n" + specification +
         "\ncontains\nattributes(global) subroutine k(a, n)\nreal :: a(*)\ninteger, value :: n\n" + body +
         "\nend subroutine\nend module\n";
}

}  // namespace

TEST_CASE("a cycle of modules is shown") {
  const std::string errors = translated("module a\nuse b\nend\nmodule b\nuse a\nend\n").errors;
  CHECK(holds(errors, "a -> b -> a"));
  check_diagnostics("module a\nuse a ! expect: module-cycle\nend\n");
}

TEST_CASE("nothing may be defined by itself") {
  check_diagnostics(kernel_with("a(1) = p", "integer, parameter :: p = q, q = p ! expect: endless-value"));
  check_diagnostics(kernel_with("real :: x(size(x)) ! expect: bad-declaration"));
  check_diagnostics(kernel_with("type(t) :: x ! expect: type-on-device", "type t\ntype(t) :: inner\nend type"));
  check_diagnostics(kernel_with("f(x) = f(x) + f(x) + f(x) + f(x)\na(1) = 1"));
  CHECK_FALSE(translated(kernel_with("f(x) = f(x) + f(x) + f(x) + f(x)\na(1) = f(1.0)")).succeeded);
}

TEST_CASE("a definition may ask about itself, or point at itself") {
  check_diagnostics(kernel_with("real, parameter :: big = huge(big)\na(1) = big"));
  check_diagnostics(kernel_with("type(t) :: x", "type t\ntype(t), pointer :: next\nend type"));
}

TEST_CASE("cases and dummies are distinct") {
  check_diagnostics(
      kernel_with("select case (n)\ncase (:0, 5:7)\ncase (1, 9:2)\ncase (3:5) ! expect: cases-overlap\n"
                  "case default\ncase default ! expect: cases-overlap\nend select"));
  check_diagnostics("attributes(global) subroutine k(a, a) ! expect: declared-twice\nend\n");
}

TEST_CASE("huge constants and deep nests are refused") {
  check_diagnostics(kernel_with(
      "integer, parameter :: p(*) = [((i + j, i = 1, 100000), j = 1, 100000)] ! expect: endless-value\na(1) = p(n)"));
  check_diagnostics(
      kernel_with("character(*), parameter :: s = repeat('ab', 10**9) ! expect: endless-value\nprint *, s"));
  std::string opening;
  std::string closing;
  for (int depth = 0; depth < 501; ++depth) {
    opening += "if (n > 0) then\n";
    closing += "\nend if";
  }
  check_diagnostics(kernel_with(opening + "a(1) = 1 ! expect: nested-too-deeply" + closing));
}

TEST_CASE("scopes, and constants that name constants, nest to a limit") {
  const auto blocks = [](int depth) {
    return "program p\n" + repeated("block\n", depth) + repeated("end block\n", depth) + "end\n";
  };
  CHECK(translated(blocks(499)).succeeded);
  CHECK(holds(translated(blocks(500)).errors, "[nested-too-deeply]"));
  const auto constants = [](int count) {
    std::string chain = "parameter (i0 = 1)";
    for (int i = 1; i <= count; ++i) chain += fmt::format("\nparameter (i{} = i{})", i, i - 1);
    return kernel_with(fmt::format("a(1) = i{}", count), chain);
  };
  CHECK(translated(constants(5000)).succeeded);
  CHECK(holds(translated(constants(11000)).errors, "[nested-too-deeply]"));
}

TEST_CASE("statement functions are written out to a limit") {
  const auto functions = [](int depth, std::string_view body) {
    std::string text = "f1(x) = x\n";
    for (int i = 2; i <= depth; ++i)
      text += fmt::format("f{}(x) = {}\n", i, fmt::vformat(body, fmt::make_format_args(i - 1)));
    return kernel_with(fmt::format("{}a(1) = f{}(a(2))", text, depth));
  };
  CHECK(translated(functions(17, "f{0}(x)")).succeeded);
  CHECK(holds(translated(functions(18, "f{0}(x)")).errors, "nested this deep"));
  CHECK(translated(functions(5, "f{0}(x) + f{0}(x)*f{0}(x)")).succeeded);
  CHECK(holds(translated(functions(12, "f{0}(x) + f{0}(x)*f{0}(x)")).errors, "expands this far"));
}

TEST_CASE("a constructor that would take too many steps is left to run time") {
  const auto sum_of = [](const std::string& count) {
    return translated(kernel_with("a(1) = sum([(mod(i*i + i, 7) + i - i, i = 1, " + count + ")])")).cuda;
  };
  CHECK(holds(sum_of("100"), "{2, 6, 5,"));
  const std::string long_one = sum_of("300000");
  CHECK(holds(long_one, "300000"));
  CHECK_FALSE(holds(long_one, "{2, 6, 5,"));
}

TEST_CASE("extents are counted exactly up to the largest integer") {
  const auto size_of = [](const std::string& array) {
    return translated(
               kernel_with("integer(8), parameter :: h = huge(0_8), p(h - 1:h) = [5, 6]\ninteger(8) :: s\ns = size(" +
                           array + ", kind=8)"))
        .cuda;
  };
  CHECK(holds(size_of("a(1:-h - 1)"), "s = 0"));
  CHECK(holds(size_of("a(-h:h:h)"), "s = 3"));
  CHECK(holds(size_of("a(h:-h - 1:-h - 1)"), "s = 2"));
  CHECK(holds(size_of("[(1, s = -h, h, h)]"), "s = 3"));
  CHECK(holds(size_of("a(1:sum(p(h - 1:h)))"), "s = 11"));
}

TEST_CASE("a lone 'if' is refused in a kernel, and left to the host compiler elsewhere") {
  check_diagnostics(kernel_with("a(1) = 1\nif ! expect: statement-on-device"));
  check_diagnostics("program p\nif\nend\n");
}

TEST_CASE("a named constant needs constant bounds") {
  check_diagnostics(kernel_with("a(1) = p(n) ! expect: unknown-declaration", "integer, parameter :: p(k) = [1, 2]"));
}

TEST_CASE("the kind of a literal is a constant") {
  for (const std::string literal : {"0.5_n", "5_n", ".true._n"})
    check_diagnostics(kernel_with("print *, " + literal + " ! expect: expected"));
}

TEST_CASE("an initial value is a constant") {
  check_diagnostics(kernel_with("integer :: b\ninteger :: c = b ! expect: bad-declaration\na(1) = c"));
  check_diagnostics(kernel_with("real :: b(3)\nreal :: c(3) = [(i*epsilon(b) + size(b), i = 1, 3)]\na(1) = c(n)"));
}

TEST_CASE("character cases do not overlap") {
  const auto select = [](const std::string& cases) {
    return kernel_with("character(2) :: s\ns = achar(n)\nselect case (s)\n" + cases + "\nend select");
  };
  check_diagnostics(select("case ('a')\ncase ('a ') ! expect: cases-overlap"));
  check_diagnostics(select("case ('a':'f')\ncase ('cz') ! expect: cases-overlap"));
  check_diagnostics(select("case (:'B', 'a':'f')\ncase ('fa', 'x':)"));
}

TEST_CASE("a subroutine has no type") { check_diagnostics("integer subroutine s() ! expect: expected\nend\n"); }

TEST_CASE("a device component of something that is no variable is left to the host compiler") {
  check_diagnostics("type t\nreal, device, allocatable :: w(:)\nend type\ntype(t) :: s\nx = s(1)%w(2)\nend\n");
}
