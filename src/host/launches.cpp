// Calls of launchers: for kernels, for loop nests, and for array expressions and reductions.
#include <algorithm>

#include "host/rewriter.h"
#include "sema/implied_interfaces.h"
#include "sema/intrinsics.h"
#include "sema/link_names.h"
#include "sema/messages.h"
#include "sema/overloads.h"

namespace cuf2cu::host {
namespace {

using sema::Category;
using sema::Expr;
using SyntaxKind = syntax::Expr::Kind;

constexpr const char* kViewDummy = "type(cuf_data), intent(in), target :: {}";

/// A small managed array is quicker to reduce on the host than to launch a kernel for.
constexpr std::int64_t kSmallManagedArray = 4096;

bool is_large_managed_array(const Expr& expr) {
  const std::int64_t count = sema::element_count(expr.shape);
  return sema::whole_symbol(expr) != nullptr && sema::space_of(expr) == sema::Space::Managed &&
         (count == sema::kUnknown || count > kSmallManagedArray);
}

}  // namespace

bool is_open_ended(const Expr& array) {
  const sema::Symbol* symbol = array.is(Expr::Kind::Variable) ? array.symbol : nullptr;
  if (symbol == nullptr || !symbol->dummy) return false;
  return symbol->form == sema::ArrayForm::AssumedSize ||
         (symbol->form == sema::ArrayForm::Explicit && symbol->shape.back() == 1);
}

std::string Rewriter::configuration(const std::string& what, const std::vector<syntax::Expr>& chevrons) {
  constexpr std::array<const char*, 4> kNames{"grid", "block", "bytes", "stream"};
  std::string text = "cuf_launch(" + site(what);
  bool in_order = true;
  for (std::size_t i = 0; i < chevrons.size(); ++i) {
    const bool keyword = chevrons[i].kind == SyntaxKind::Keyword;
    const syntax::Expr& given = keyword ? chevrons[i].items.front() : chevrons[i];
    if (i >= kNames.size() || (keyword && chevrons[i].text != "stream")) {
      program.diagnostics.report(msg::kExpected, given.where,
                                 "at most a grid, a block, a number of bytes and a stream");
      break;
    }
    in_order = in_order && !keyword && given.kind != SyntaxKind::Star;
    if (given.kind == SyntaxKind::Star) continue;
    std::vector<std::string> items;
    for (const syntax::Expr& item : given.kind == SyntaxKind::List ? given.items : std::vector<syntax::Expr>{}) {
      items.push_back(item.kind == SyntaxKind::Star ? "0" : value(item));
    }
    const Expr* single = items.empty() ? &analyse(given) : nullptr;
    const bool is_dim3 = single != nullptr && i < 2 && single->type.is(Category::Derived) &&
                         (single->type.derived == nullptr || single->type.derived->name == "dim3");
    const bool real_bytes = single != nullptr && i == 2 && !keyword && single->type.is(Category::Real);
    if (single != nullptr && !sema::unknown(*single) && !real_bytes &&
        ((!single->type.is(Category::Integer) && !is_dim3) || single->rank() > 0)) {
      program.diagnostics.report(msg::kExpected, given.where,
                                 i < 2 && !keyword ? "an integer or a dim3" : "an integer");
    }
    text += fmt::format(", {}{}", in_order ? "" : fmt::format("{}=", keyword ? "stream" : kNames.at(i)),
                        real_bytes          ? fmt::format("{}({})", intrinsic("int"), value(*single))
                        : single != nullptr ? value(*single)
                                            : "[integer(8) :: " + comma_separated(items) + "]");
  }
  return text + ")";
}

Rewriter::Passed Rewriter::pass(const sema::Symbol& dummy, const Expr& actual, bool own_bounds) {
  if (actual.absent()) return {"cuf_no_data()", kViewDummy};
  if (!dummy.value) {
    if (!actual.type.known() && dummy.ignored.empty()) {
      program.diagnostics.report(msg::kUnknownDeclaration, actual.where, address(actual));
    }
    const bool open = dummy.form == sema::ArrayForm::AssumedShape && !actual.spelled.empty() && is_open_ended(actual);
    return {fmt::format(open ? "cuf_open_ended({})" : "{}", view_of(actual, own_bounds)), kViewDummy};
  }
  if (dummy.rank() == 0 && dummy.type.intrinsic() && !dummy.type.is(Category::Character) && dummy.ignored.empty()) {
    return {value(actual),
            sema::spelling(dummy.type) + (dummy.may_be_absent ? ", optional" : "") + ", intent(in) :: {}"};
  }
  return {fmt::format("{}({}, [0_8])", intrinsic("transfer"), value(actual)), "integer(8), intent(in) :: {}(*)"};
}

std::string Rewriter::launcher_call(const std::string& name, const std::vector<Passed>& arguments,
                                    const std::string& result) {
  std::vector<std::string> actuals;
  std::vector<std::string> dummies;
  Lines body{"import"};
  std::string previous;
  for (const Passed& argument : arguments) {
    actuals.push_back(argument.actual);
    dummies.push_back(argument.name.empty() ? fmt::format("cuf_{}", dummies.size() + 1) : argument.name);
    const std::size_t entity = argument.declaration.find("{}");
    const std::string declared = dummies.back() + argument.declaration.substr(entity + 2);
    if (argument.declaration.substr(0, entity) == previous) {
      body.back() += ", " + declared;
    } else {
      previous = argument.declaration.substr(0, entity);
      body.push_back(previous + declared);
    }
  }
  const char* kind = result.empty() ? "subroutine" : "function";
  if (!result.empty()) body.push_back(fmt::format("{} :: {}", result, name));
  imports.interfaces[name] =
      enclose(fmt::format("pure {} {}({})", kind, name, comma_separated(dummies)), body, fmt::format("end {}", kind));
  return fmt::format("{}{}({})", result.empty() ? "call " : "", name, comma_separated(actuals));
}

Lines Rewriter::launch(const Expr& call, const syntax::Call& syntax) {
  const sema::Procedure& kernel = *call.procedure;
  const auto is_star = [&](std::size_t i) {
    return syntax.chevrons.size() > i && syntax.chevrons[i].kind == SyntaxKind::Star;
  };
  if (syntax.chevrons.size() < 2 || is_star(1) || (is_star(0) && !kernel.cooperative)) {
    program.diagnostics.report(msg::kExpected, call.where,
                               "a grid and a block; only a grid_global kernel takes * for its grid");
  }
  std::vector<Passed> arguments{{configuration(kernel.name, syntax.chevrons), "type(cuf_config), intent(in) :: {}"}};
  for (std::size_t i = 0; i < call.items.size(); ++i) {
    const sema::Symbol& dummy = *kernel.dummies[i];
    if (!dummy.value && !call.item(i).absent() && !sema::names_data(call.item(i))) {
      program.diagnostics.report(msg::kArgumentNeeds, call.item(i).where, dummy.name, kernel.name,
                                 "a variable that cuf2cu knows to be on the device");
    }
    arguments.push_back(pass(dummy, call.item(i), dummy.indirect()));
    if (sema::passes_device_copy(kernel, dummy, call.item(i)))
      arguments.back().actual = device_copy(arguments.back().actual, call.item(i));
    if (!kernel.implied) arguments.back().name = dummy.name;
  }
  if (!kernel.implied) return {launcher_call(sema::launcher_name(kernel), arguments, "")};
  // Two launches of one kernel in a procedure may guess differently, so each has an interface of its own.
  arguments.insert(arguments.begin(), {quoted(sema::argument_signature(kernel)), "character, intent(in) :: {}(*)"});
  const std::string name = sema::checking_launcher_name(kernel);
  const std::string statement = launcher_call(name, arguments, "");
  Lines body = enclose("interface", imports.interfaces.extract(name).mapped(), "end interface");
  body.push_back(statement);
  return enclose("block", body, "end block");
}

std::string Rewriter::kernel_handle(const sema::Procedure& kernel) {
  imports.uses["iso_c_binding"].insert("cuf_c_ptr => c_ptr");
  return launcher_call(sema::handle_name(kernel), {}, "type(cuf_c_ptr)");
}

std::vector<Rewriter::Passed> Rewriter::leading_arguments(const std::string& configuration,
                                                          const std::vector<std::string>& bounds) {
  std::vector<Passed> list{{configuration, "type(cuf_config), intent(in) :: {}"}};
  if (!bounds.empty())
    list.push_back({"[integer(8) :: " + comma_separated(bounds) + "]", "integer(8), intent(in) :: {}(*)"});
  return list;
}

std::string Rewriter::run(sema::ParallelLoop loop, std::vector<Passed> arguments, const std::string& result) {
  loop.launcher = sema::loop_name(scope.routine(), ++shim.loop_counts[&scope.routine()]);
  for (const auto& reduction : loop.reductions) {
    if (reduction.variable == nullptr) continue;
    const Expr& variable = *reduction.variable;
    if (sema::on_device(sema::space_of(variable))) {
      arguments.push_back({view_of(variable), kViewDummy});
      continue;
    }
    arguments.push_back({address(variable), sema::spelling(variable.type) + ", intent(inout) :: {}"});
    if (loop.mapped) arguments.push_back({fmt::format("cuf_acc_if_present({})", view_of(variable)), kViewDummy});
  }
  return launcher_call(shim.loops.emplace_back(std::move(loop)).launcher, arguments, result);
}

std::string Rewriter::run_captured(sema::ParallelLoop loop, std::vector<Passed> leading, const std::string& result) {
  for (const auto& capture : loop.captures) leading.push_back(pass(capture));
  return run(std::move(loop), std::move(leading), result);
}

Lines Rewriter::run_nest(sema::ParallelLoop loop, const std::string& configuration,
                         const std::vector<std::string>& bounds) {
  const bool host_reads = std::any_of(loop.reductions.begin(), loop.reductions.end(), [](const auto& reduction) {
    return sema::space_of(*reduction.variable) == sema::Space::Managed;
  });
  Lines lines{run_captured(std::move(loop), leading_arguments(configuration, bounds), "")};
  if (host_reads) lines.push_back(fmt::format("call cuf_wait({})", site("kernel loop")));
  return lines;
}

std::string Rewriter::run_on_arrays(sema::ParallelLoop loop, const std::string& what, const Expr& stream,
                                    const std::string& result) {
  const auto array = std::find_if(loop.captures.begin(), loop.captures.end(),
                                  [](const auto& capture) { return capture.actual->rank() > 0; });
  const std::string chosen =
      stream.absent() ? fmt::format("cuf_stream_of({})", view_of(*array->actual)) : value(stream);
  return run_captured(std::move(loop),
                      leading_arguments(fmt::format("cuf_launch({}, stream={})", site(what), chosen), {}), result);
}

std::optional<std::string> Rewriter::reduction(const Expr& expr) {
  const Expr& array = expr.item(0);
  const Expr& stream = expr.item(4);
  if (!reads_device_array(array) && !reads_device_array(expr.item(2)) && !is_large_managed_array(array) &&
      stream.absent())
    return std::nullopt;
  const std::string what(statement_.spelling(expr.span));
  if (auto loop = sema::outline_reduction(program, scope, expr)) {
    const bool locates = expr.intrinsic->name == "maxloc" || expr.intrinsic->name == "minloc";
    const auto shaped = std::find_if(loop->captures.begin(), loop->captures.end(),
                                     [](const auto& capture) { return !capture.levels.empty(); });
    const bool in_order =
        std::is_sorted(shaped->levels.begin(), shaped->levels.end()) && shaped->actual->rank() == array.rank();
    if (!locates) return run_on_arrays(std::move(*loop), what, stream, sema::spelling(expr.type));
    if (in_order) {
      const std::string shape = view_of(*shaped->actual);
      const std::string position = run_on_arrays(std::move(*loop), what, stream, "integer(8)");
      return fmt::format("{}({}, {})", intrinsic("int"),
                         expr.rank() == 0 ? position : fmt::format("cuf_subscripts({}, {})", position, shape),
                         expr.type.kind);
    }
  } else if (expr.rank() > 0 && wrapping_ != nullptr) {
    // A reduction along one dimension goes to an array on the device, which is then fetched.
    const std::string name = fmt::format("cuf_temporary_{}", temporaries_ + 1);
    const Expr& result = named(name, expr, sema::Space::Device);
    if (auto along = sema::outline_assignment(program, scope, result, expr)) {
      temporary(sema::spelling(expr.type) + ", allocatable", expr.rank(), expr);
      append(wrapping_->before, resize_for(data(result), *along));
      wrapping_->before.push_back(run_on_arrays(std::move(*along), what, stream));
      return fetched(result);
    }
  }
  if (!stream.absent()) program.diagnostics.report(msg::kUnsupported, stream.where, "'stream=' in this reduction");
  return std::nullopt;
}

}  // namespace cuf2cu::host
