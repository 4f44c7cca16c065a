// Calls of device procedures, and how each kind of argument reaches its dummy.
#include <algorithm>
#include <array>

#include "device/function.h"
#include "sema/constants.h"
#include "sema/effects.h"
#include "sema/messages.h"

namespace cuf2cu::device {
namespace {

using sema::ArrayForm;
using sema::Category;

bool is_text(const sema::Symbol& dummy) {
  return dummy.type.is(Category::Character) && dummy.type.length == sema::kUnknown;
}

/// Whether `type`, or an ancestor below `base`, gives one of `base`'s bindings another procedure.
bool overrides(const sema::DerivedType& type, const sema::DerivedType& base) {
  if (&type == &base || type.parent == nullptr) return false;
  const auto inherited = [&](const sema::Symbol* member) {
    for (const sema::DerivedType* level = &base; level != nullptr; level = level->parent) {
      if (level->scope->find(member->name) != nullptr) return true;
    }
    return false;
  };
  return std::any_of(type.scope->ordered.begin(), type.scope->ordered.end(), inherited) ||
         overrides(*type.parent, base);
}

/// Whether a call may change a variable that the subscripts of its arguments could read.
bool changes_integer(sema::Program& program, const sema::Expr& call) {
  sema::Stmt statement;
  statement.exprs = {&call};
  bool changes = false;
  const auto note = [&](const sema::Symbol* root) { changes |= root->rank() == 0 && root->type.is(Category::Integer); };
  sema::for_each_write(program, statement, [&](const sema::Expr& target) { note(sema::root_symbol(target)); });
  for (const sema::Symbol* symbol : sema::effects_of(program, *call.procedure).written) {
    if (symbol->scope->is_module()) note(symbol);
  }
  return changes;
}

/// For the routines of library modules that only some GPUs have.
void check_capability(sema::Program& program, const sema::Expr& call) {
  struct Need {
    std::string_view in_label;
    const char* feature;
    int least;
  };
  constexpr std::array<Need, 5> kNeeds{{{"cluster", "cluster_group", 90},
                                        {"m8n8k4", "wmma in real(8)", 80},
                                        {"m16n16k8", "wmma in TF32", 80},
                                        {"::fragment_", "wmma", 70},
                                        {"sync_grid", "grid_group", 60}}};
  if (program.compute_capability == 0 || !sema::is_bound_to_header(*call.procedure)) return;
  for (const Need& need : kNeeds) {
    if (program.compute_capability >= need.least ||
        call.procedure->binding_label->find(need.in_label) == std::string::npos)
      continue;
    program.diagnostics.report(msg::kNeedsCapability, call.where, need.feature, need.least / 10, need.least % 10);
    return;
  }
}

}  // namespace

Value FunctionEmitter::procedure_call(const Expr& expr, bool copy_second) {
  sema::Procedure& callee = sema::definition_of(*expr.procedure);
  if (std::find(needs_.callees.begin(), needs_.callees.end(), &callee) == needs_.callees.end())
    needs_.callees.push_back(&callee);
  if (callee.elemental && expr.rank() > 0) return elemental_call(expr, copy_second);
  const bool was_in_call = std::exchange(in_call_, changes_integer(program_, expr));
  Cleanup cleanup;
  std::vector<Code> arguments;
  for (std::size_t i = 0; i < expr.items.size(); ++i) {
    if (!copy_second || i == 0) {
      arguments.push_back(argument(expr, i, cleanup));
      continue;
    }
    // The right side of a defined assignment is a value, even if it is written as a variable.
    Expr& call_by_value = program_.copy(expr);
    Expr& parenthesised = program_.new_expr(Expr::Kind::Parentheses, expr.item(i).type, expr.item(i).where);
    parenthesised.items = {expr.items[i]};
    parenthesised.shape = expr.item(i).shape;
    call_by_value.items[i] = &parenthesised;
    arguments.push_back(argument(call_by_value, i, cleanup));
  }
  in_call_ = was_in_call;
  if (expr.rank() == 0) return single(finish_call(expr, arguments, cleanup));
  const Symbol& result = *callee.result;
  if (!is_flat(result)) {
    const std::string storage = fresh("Storage");
    file_.include("heap.h");
    out_->needs_scope |= out_->at_top();
    out_->line("cuf::Buffer<{}> {};", file_.type_name(expr.type), storage);
    arguments.emplace_back(storage);
  }
  const Code array = define("auto", call(file_.function_name(callee), arguments), "A");
  for (const auto& step : cleanup) step();
  if (is_flat(result)) return readable(contiguous(array, layout(result, array).extents), expr.type);
  std::vector<Code> extents;
  extents.reserve(expr.shape.size());
  for (int d = 0; d < expr.rank(); ++d) extents.push_back(member(array, fmt::format("extent({})", d)));
  return readable(contiguous(member(array, "data"), extents), expr.type);
}

Code FunctionEmitter::finish_call(const Expr& expr, const std::vector<Code>& arguments, const Cleanup& cleanup) {
  check_capability(program_, expr);
  Code result = call(file_.function_name(*expr.procedure), arguments);
  if (!expr.procedure->function) {
    out_->line("{};", result);
  } else if (!cleanup.empty() || expr.type.is(Category::Character)) {
    result = define("const auto", result);
  }
  for (const auto& step : cleanup) step();
  return expr.procedure->function ? read(result, expr.type) : Code();
}

Value FunctionEmitter::elemental_call(const Expr& expr, bool copy_second) {
  Value result;
  std::vector<Value> operands;
  std::vector<bool> variables;
  for (std::size_t i = 0; i < expr.items.size(); ++i) {
    const Expr& actual = expr.item(i);
    const Symbol& dummy = *expr.procedure->dummies[i];
    const bool optional = sema::whole_symbol(actual) != nullptr && sema::whole_symbol(actual)->optional;
    if (optional && dummy.value && dummy.optional)
      unsupported(actual.where, "passing an optional dummy on to an elemental procedure's optional 'value' dummy");
    variables.push_back(sema::is_designator(actual) && (optional || sema::may_write(program_, *expr.procedure, dummy)));
    operands.push_back(actual.absent()    ? single({})
                       : variables.back() ? place(actual, true)
                       : copy_second && actual.rank() > 0
                           ? readable(materialised(value(actual), actual.type), actual.type)
                           : operand(actual));
    if (!optional || result.extents.empty()) agree(result.extents, operands.back().extents);
  }
  result.at = [this, &expr, operands, variables](const Indices& at) {
    Cleanup cleanup;
    std::vector<Code> arguments;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      arguments.push_back(expr.item(i).absent() ? argument(expr, i, cleanup)
                                                : scalar_argument(expr, i, operands[i].at(at), variables[i], cleanup));
    }
    return finish_call(expr, arguments, cleanup);
  };
  return result;
}

Code FunctionEmitter::is_present(const Expr& actual) {
  const Symbol& symbol = *actual.symbol;
  ++uses_[&symbol];
  const bool is_view = (symbol.rank() > 0 && !is_flat(symbol) && !symbol.indirect()) || is_text(symbol);
  return binary(is_view ? member(name(symbol), "data") : Code(name(symbol)), "!=", {"nullptr"});
}

Code FunctionEmitter::argument(const Expr& call, std::size_t index, Cleanup& cleanup) {
  const Expr& actual = call.item(index);
  const Symbol& dummy = *call.procedure->dummies[index];
  if (actual.absent()) return {dummy.form == ArrayForm::AssumedShape || is_text(dummy) ? "{}" : "nullptr"};
  if (dummy.indirect()) return dummy.optional ? address_of(holder(actual)) : holder(actual);
  if (dummy.rank() == 0) {
    const Symbol* whole = sema::whole_symbol(actual);
    if (dummy.value && dummy.optional && whole != nullptr && whole->optional) {
      const Code copy = define(file_.type_name(dummy.type), Code("{}"));
      when(is_present(actual), [&] { store(copy, dummy.type, scalar(actual)); });
      return conditional(is_present(actual), address_of(copy), {"nullptr"});
    }
    const bool is_variable = sema::is_designator(actual) && !dummy.value;
    return scalar_argument(call, index, is_variable ? place(actual, is_loose(actual)).first() : scalar(actual),
                           is_variable, cleanup);
  }
  const Symbol* whole = sema::whole_symbol(actual);
  const bool passed_on = dummy.optional && whole != nullptr && whole->optional;
  if (passed_on && !sema::simply_contiguous(actual) && dummy.form != ArrayForm::AssumedShape) {
    unsupported(actual.where, "passing an optional assumed-shape array to an optional dummy of another form");
  }
  return dummy.form == ArrayForm::AssumedShape ? array_argument(call, index, cleanup)
                                               : sequence_argument(call, index, cleanup);
}

Code FunctionEmitter::scalar_argument(const Expr& call, std::size_t index, const Code& code, bool is_variable,
                                      Cleanup& cleanup) {
  const Expr& actual = call.item(index);
  const Symbol& dummy = *call.procedure->dummies[index];
  const std::string type = file_.type_name(dummy.type);
  Code passed = code;
  if (dummy.type.is(Category::Character)) {
    passed = device::call("cuf::text", {code});
    if (is_text(dummy)) return passed;
    passed = device::call(fmt::format("cuf::as_chars<{}>", dummy.type.length), {passed});
  } else if (is_variable && is_loose(actual)) {
    passed = define(type, code);
    if (sema::may_write(program_, *call.procedure, dummy))
      cleanup.emplace_back([this, code, passed] { out_->line("{} = {};", code, passed); });
  } else {
    if (!is_variable && (!dummy.value || dummy.optional)) {
      const std::string own = file_.type_name(actual.type);
      // Only a new value can be lent, so what is already in memory is copied.
      const bool fresh_value =
          actual.is(Expr::Kind::Literal) || (actual.is(Expr::Kind::Binary) && actual.type.numeric() && !code.simple());
      passed = device::call(fmt::format("cuf::temporary<{}>", own), {fresh_value ? code : device::call(own, {code})});
    }
    if (!dummy.type.same(actual.type) && !dummy.value)
      passed = device::call(fmt::format("reinterpret_cast<{}&>", type), {passed});
  }
  if (dummy.type.polymorphic && actual.type.derived != nullptr &&
      overrides(*actual.type.derived, *dummy.type.derived) && sema::effects_of(program_, *call.procedure).dispatches) {
    unsupported(actual.where, "a call whose procedure depends on an object's dynamic type");
  }
  return dummy.optional ? address_of(passed) : passed;
}

Value FunctionEmitter::copied_in(const Expr& call, std::size_t index, const Value& source, Cleanup& cleanup) {
  const Expr& actual = call.item(index);
  Value copy = materialised(source, actual.type);
  if (sema::is_designator(actual) && sema::may_write(program_, *call.procedure, *call.procedure->dummies[index])) {
    cleanup.emplace_back([this, copy, source] {
      for_each(copy.extents, [&](const Indices& at) { out_->line("{} = {};", source.at(at), copy.at(at)); });
    });
  }
  return copy;
}

Value FunctionEmitter::stored_argument(const Expr& call, std::size_t index, Cleanup& cleanup) {
  const Expr& actual = call.item(index);
  Value data = value(actual);
  const bool as_stored =
      !actual.type.is(Category::Logical) && !actual.type.is(Category::Character) && !is_loose(actual);
  if (!as_stored || data.strides.empty() || !sema::simply_contiguous(actual))
    return copied_in(call, index, data, cleanup);
  if (actual.is(Expr::Kind::Constructor) || sema::root_symbol(actual) != nullptr) {
    data.start.reset();
    data.at = [at = data.at](const Indices& indices) { return device::call("cuf::lent", {at(indices)}); };
  }
  return data;
}

Code FunctionEmitter::array_argument(const Expr& call, std::size_t index, Cleanup& cleanup) {
  const Expr& actual = call.item(index);
  if (!call.procedure->dummies[index]->type.same(actual.type))
    unsupported(actual.where, "an assumed-shape dummy of another type");
  if (!sema::is_designator(actual)) return view(stored_argument(call, index, cleanup));
  const Value data = place(actual);
  return view(data.strides.size() == data.extents.size() && !is_loose(actual) ? data
                                                                              : copied_in(call, index, data, cleanup));
}

Code FunctionEmitter::sequence_argument(const Expr& call, std::size_t index, Cleanup& cleanup) {
  const Expr& actual = call.item(index);
  const Symbol& dummy = *call.procedure->dummies[index];
  const std::string type = file_.type_name(dummy.type);
  const Symbol* root = sema::root_symbol(actual);
  Code first;
  if (actual.rank() == 0 && is_loose(actual))
    unsupported(actual.where, "passing an element of a complex component as an array");
  if (dummy.value) {
    const Value source = value(actual);
    Code copy = fresh("A");
    out_->line("cuf::Fixed<{}, {}> {};", type, sema::element_count(dummy.shape), copy);
    for_each({Code::number(sema::element_count(dummy.shape))}, [&](const Indices& at) {
      store(element(copy, at[0]), dummy.type, source.at(unravel(at[0], source.extents)));
    });
    return copy;
  }
  if (root != nullptr && sema::simply_contiguous(actual) && !is_loose(actual) && !actual.is(Expr::Kind::Substring)) {
    first = place(actual).address();
    // A `cuf::Fixed` does not stand for its first element.
    if (!root->value && root != procedure_.result) first = decayed(first);
    if (root->parameter) first = device::call(fmt::format("const_cast<{}*>", file_.type_name(actual.type)), {first});
  } else if (!sema::is_designator(actual)) {
    first = address_of(stored_argument(call, index, cleanup).first());
  } else {
    first = packed_if_need_be(call, index, cleanup);
  }
  const bool same = dummy.type.same(actual.type) && dummy.type.length == actual.type.length;
  return same ? first : device::call(fmt::format("reinterpret_cast<{}*>", type), {first});
}

Code FunctionEmitter::packed_if_need_be(const Expr& call, std::size_t index, Cleanup& cleanup) {
  const Expr& actual = call.item(index);
  const Value data = place(actual);
  const Code size = count(data.extents);
  if (data.strides.size() != data.extents.size() || is_loose(actual) ||
      (data.strides[0].constant && data.strides[0].constant != 1)) {
    return address_of(copied_in(call, index, data, cleanup).first());
  }
  // Threads may share this array, so it must not be copied back and forth unless it really has gaps.
  const Code gaps = define("const bool", prefix("!", device::call("cuf::is_contiguous", {view(data)})));
  Value copy = temporary(file_.type_name(actual.type),
                         size.constant ? std::vector{size} : std::vector{conditional(gaps, size, Code::number(0))});
  copy = contiguous(address_of(copy.first()), data.extents);
  const auto move = [this, gaps](const Value& to, const Value& from) {
    when(gaps,
         [&] { for_each(to.extents, [&](const Indices& at) { out_->line("{} = {};", to.at(at), from.at(at)); }); });
  };
  move(copy, data);
  if (sema::may_write(program_, *call.procedure, *call.procedure->dummies[index]))
    cleanup.emplace_back([=] { move(data, copy); });
  return conditional(gaps, decayed(address_of(copy.first())), address_of(data.first()));
}

}  // namespace cuf2cu::device
