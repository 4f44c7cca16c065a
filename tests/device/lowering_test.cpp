// The form of the emitted code, and what is refused. tests/programs/device and tests/random check what it computes.
#include <doctest/doctest.h>

#include <sstream>

#include "translate/translator.h"

namespace {

/// The statements start on line 6 of a kernel.
cuf2cu::Translation in_kernel(const std::string& statements) {
  return cuf2cu::Translator().translate("k.cuf",
                                        "module m\ncontains\nattributes(global) subroutine k(a, b, n)\n"
                                        "integer, value :: n\nreal :: a(n), b(n, n)\n" +
                                            statements + "\nend subroutine\nend module\n",
                                        {});
}

std::string kernel_text(const std::string& statements) {
  const cuf2cu::Translation result = in_kernel(statements);
  REQUIRE_MESSAGE(result.succeeded, result.errors);
  return result.cuda;
}

bool mentions(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// The source lines to which a compiler would ascribe the lines that hold `part`.
std::set<int> source_lines_of(const std::string& cuda, const std::string& part) {
  std::istringstream lines(cuda);
  std::set<int> found;
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.rfind("#line ", 0) == 0) number = std::stoi(line.substr(6)) - 1;
    if (mentions(line, part)) found.insert(number);
  }
  return found;
}

}  // namespace

TEST_CASE("an array statement has a temporary only when no order of its elements is safe") {
  for (const char* direct : {"a = a * b(:, 1)", "a(2:) = a(:n - 1)", "a(1:n - 1) = a(2:n) - a(1:n - 1)",
                             "b(:, 1) = b(:, n)", "b(2:, :n - 1) = b(:n - 1, 2:)", "forall (i = 1:n) a(i) = a(i) + i",
                             "a = a / sum(a)", "where (a > 0)\na = -a\nb(:, 1) = a\nelsewhere\na = 0\nend where"}) {
    CHECK_MESSAGE(!mentions(kernel_text(direct), "Buffer"), std::string(direct));
  }
  for (const char* buffered :
       {"a = a(n:1:-1)", "a(2:n - 1) = a(:n - 2) + a(3:)", "b(1, :) = b(:, 2)", "b = transpose(b)",
        "forall (i = 2:n) a(i) = a(i - 1)", "where (a > 0)\na = 1\na = a(1)\nend where"}) {
    CHECK_MESSAGE(mentions(kernel_text(buffered), "Buffer"), std::string(buffered));
  }
}

TEST_CASE("a loop saves its end only when the body may change it") {
  CHECK(mentions(kernel_text("do i = 1, n - 1\na(i) = 0\nend do"), "for (i = 1; i <= n - 1; ++i) {"));
  CHECK(mentions(kernel_text("do i = 1, n\nn = n - 1\nend do"), "const int Last1 = n;"));
}

TEST_CASE("every line of a long statement is ascribed to that statement") {
  const std::string cuda = kernel_text("x = 1\na = 777 * maxval(matmul(b, b), 1, mask=b > 888)\nx = 999");
  CHECK(source_lines_of(cuda, "777") == std::set{7});
  CHECK(source_lines_of(cuda, "888") == std::set{7});
  CHECK(source_lines_of(cuda, "999") == std::set{8});
}

TEST_CASE("only a construct that holds a warp function without a mask brings its lanes together") {
  CHECK(mentions(kernel_text("if (n > 1) a(1) = __shfl_xor(a(1), 1)"), "cuf::Reconverge"));
  CHECK(!mentions(kernel_text("if (n > 1) a(1) = __shfl_xor_sync(-1, a(1), 1)"), "cuf::Reconverge"));
}

TEST_CASE("what device code cannot hold is refused by name, on its line") {
  const std::vector<std::pair<std::string, std::string>> refusals = {
      {"real(16) :: wide", "real(16)"},
      {"character(n) :: text", "length"},
      {"common /c/ x; a(1) = x", "common"},
      {"real, shared :: s(ibits(255, 0, 4))", "bounds of a shared array"},
      {"print '(f8.2)', a(1)", "print *"},
      {"call random_number(a)", "random_number"},
      {"b = reshape(b, [n, n], order=[n, 1])", "order"},
      {"a = pack(a, b > 0)", "conform"},
      {"do concurrent (i = 1:n) local(a)\nend do", "local"},
  };
  for (const auto& refusal : refusals) {
    const std::string statement = refusal.first;
    const std::string word = refusal.second;
    const std::string errors = in_kernel(statement).errors;
    CHECK_MESSAGE((errors.rfind("k.cuf:6:", 0) == 0 && mentions(errors.substr(0, errors.find('\n')), word)),
                  (statement + "\n" + errors));
  }
}
