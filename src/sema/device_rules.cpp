#include "sema/device_rules.h"

#include <algorithm>

#include "sema/messages.h"
#include "sema/resolve.h"

namespace cuf2cu::sema {
namespace {

constexpr int kMaxRank = 7;

bool assumes_length(const Symbol& symbol) {
  const syntax::Expr* length = symbol.length_syntax != nullptr ? symbol.length_syntax
                               : symbol.type_syntax != nullptr ? &symbol.type_syntax->length
                                                               : nullptr;
  return length == nullptr || length->kind == syntax::Expr::Kind::Star;
}

/// Whether some bound is a constant that could not be worked out here.
bool has_unfolded_bound(const Symbol& symbol) {
  const auto varies = [](const Expr& part) {
    return (part.is(Expr::Kind::Variable) && !part.symbol->parameter) || part.is(Expr::Kind::Call) ||
           (part.is(Expr::Kind::Intrinsic) && part.items.empty());
  };
  const auto unfolded = [&](const Expr* bound) {
    return bound != nullptr && !bound->is(Expr::Kind::Literal) && !contains(*bound, varies);
  };
  return std::any_of(symbol.bounds.begin(), symbol.bounds.end(),
                     [&](const Bounds& b) { return unfolded(b.lower) || unfolded(b.upper); });
}

/// Why a variable of device code cannot be translated, or nothing.
const char* unsupported_declaration(const Symbol& symbol, const Procedure* owner) {
  if (symbol.form == ArrayForm::AssumedRank) return "an assumed-rank array";
  if (symbol.rank() > kMaxRank) return "a rank above 7";
  if (symbol.type.polymorphic && (!symbol.dummy || symbol.rank() > 0)) return "a polymorphic variable";
  const bool kernel = owner != nullptr && owner->side == Side::Kernel;
  if (symbol.value && symbol.optional && (kernel || symbol.rank() > 0 || symbol.type.is(Category::Character))) {
    return "an optional 'value' dummy of a kernel, or one that is an array or a string";
  }
  if (symbol.type.is(Category::Character) && symbol.type.length == kUnknown && !symbol.parameter &&
      (!symbol.dummy || symbol.rank() > 0 || kernel || symbol.indirect() || !assumes_length(symbol))) {
    return "a character length that is not a constant";
  }
  if (owner != nullptr && &symbol == owner->result && symbol.pointer) return "a pointer result";
  if (symbol.space == Space::Shared && has_unfolded_bound(symbol))
    return "this intrinsic in the bounds of a shared array";
  if (symbol.space == Space::Shared && symbol.form == ArrayForm::Explicit && !symbol.dummy &&
      element_count(symbol.shape) == kUnknown && (!kernel || symbol.scope != owner->scope)) {
    return "an automatic shared array outside a kernel's own declarations";
  }
  return nullptr;
}

/// Whether the bounds of `array` name `wanted`, directly or through the bounds of other arrays.
bool bounds_need(const Symbol& array, const Symbol& wanted, std::set<const Symbol*>& seen) {
  const auto leads_there = [&](const Expr& part) {
    return part.is(Expr::Kind::Variable) &&
           (part.symbol == &wanted || (seen.insert(part.symbol).second && bounds_need(*part.symbol, wanted, seen)));
  };
  const auto needs = [&](const Expr* bound) { return bound != nullptr && contains(*bound, leads_there); };
  return std::any_of(array.bounds.begin(), array.bounds.end(),
                     [&](const Bounds& b) { return needs(b.lower) || needs(b.upper); });
}

/// Whether an object of `type` has one of `wanted` inside its own storage.
bool embeds(const DerivedType* type, const DerivedType* wanted, std::set<const DerivedType*>& seen) {
  if (type == nullptr || !seen.insert(type).second) return false;
  return type == wanted || std::any_of(type->components.begin(), type->components.end(), [&](const Symbol* part) {
           return !part->indirect() && embeds(part->type.derived, wanted, seen);
         });
}

/// Whether `value` reads a variable other than the index of one of its own implied loops.
bool reads_variable(const Expr& value) {
  return contains(value, [&](const Expr& part) {
    const auto binds = [&](const Expr& loop) { return loop.is(Expr::Kind::ImpliedDo) && loop.symbol == part.symbol; };
    return part.is(Expr::Kind::Variable) && !part.symbol->parameter && !contains(value, binds);
  });
}

const char* illegal_declaration(const Symbol& symbol) {
  if (symbol.initial != nullptr && !symbol.parameter && reads_variable(*symbol.initial))
    return "its initial value is not a constant";
  if (std::set<const Symbol*> seen; bounds_need(symbol, symbol, seen)) return "its bounds depend on itself";
  if (symbol.space == Space::Shared && symbol.indirect()) return "shared data cannot be allocatable or a pointer";
  if (symbol.space == Space::Shared && symbol.initial != nullptr) return "shared data cannot have an initial value";
  if (symbol.value && symbol.rank() > 0 && element_count(symbol.shape) == kUnknown)
    return "a 'value' array needs constant bounds";
  if (symbol.form == ArrayForm::AssumedShape && !symbol.dummy) return "only a dummy can have an assumed shape";
  if (symbol.form == ArrayForm::AssumedSize && !symbol.dummy && symbol.space != Space::Shared &&
      symbol.cray_pointer == nullptr) {
    return "only a dummy or a shared array can have an assumed size";
  }
  if (symbol.indirect() && symbol.rank() > 0 && symbol.form != ArrayForm::Deferred)
    return "its shape must be deferred, as in (:)";
  for (int d = 0; d < symbol.rank() && symbol.form != ArrayForm::Deferred; ++d) {
    const bool open =
        symbol.form == ArrayForm::AssumedShape || (symbol.form == ArrayForm::AssumedSize && d + 1 == symbol.rank());
    if ((symbol.bounds[d].upper == nullptr) != open) return "its bounds mix different forms";
  }
  return nullptr;
}

void check_variable(Program& program, Symbol& symbol) {
  Diagnostics& diagnostics = program.diagnostics;
  const Procedure* owner = symbol.scope->routine().procedure;
  const bool is_result = owner != nullptr && &symbol == owner->result;
  if (symbol.type.is(Category::Unknown) && symbol.type_syntax == nullptr) {
    diagnostics.report(msg::kUndeclaredName, symbol.where, symbol.name);
  } else if (!symbol.type.known()) {
    if (symbol.dummy || is_result) diagnostics.report(msg::kUnknownDeclaration, symbol.where, symbol.name);
  } else if (const char* rule = illegal_declaration(symbol)) {
    diagnostics.report(msg::kBadDeclaration, symbol.where, symbol.name, rule);
  } else if (const char* form = unsupported_declaration(symbol, owner)) {
    diagnostics.report(msg::kUnsupported, symbol.where, fmt::format("{} in device code ('{}')", form, symbol.name));
  } else if (const auto reason = symbol.parameter ? std::nullopt : unfit_for_device(program, symbol.type)) {
    diagnostics.report(msg::kTypeOnDevice, symbol.where, symbol.name, *reason);
  }
}

/// `hidden` holds the labels that stand in no block around this one.
void check_jumps(Program& program, const Block& block, std::set<int>& hidden) {
  std::vector<int> own;
  for (const Stmt& statement : block) {
    if (hidden.erase(statement.label) != 0) own.push_back(statement.label);
  }
  for (const Stmt& statement : block) {
    if (statement.kind == Stmt::Kind::Goto && hidden.count(statement.target) != 0) {
      program.diagnostics.report(msg::kJumpIntoBlock, statement.where, statement.target);
    }
    for (const Branch& branch : statement.branches) check_jumps(program, branch.body, hidden);
  }
  hidden.insert(own.begin(), own.end());
}

/// The first and last values that a test of `select case` matches; an open end is absent.
std::pair<const Expr*, const Expr*> ends_of(const Expr& test) {
  if (test.is(Expr::Kind::Range)) return {&test.item(0), &test.item(1)};
  return {&test, &test};
}

}  // namespace

std::optional<std::string> unfit_for_device(Program& program, const Type& type) {
  const auto unfit = [](const Type& t) {
    const bool floating = t.is(Category::Real) || t.is(Category::Complex);
    const bool fits = t.kind == 4 || t.kind == 8 || (!floating && (t.kind == 1 || t.kind == 2));
    return t.intrinsic() && (t.is(Category::Character) ? t.kind != 1 : !fits);
  };
  if (unfit(type)) return "the GPU has no " + spelling(type);
  if (type.derived == nullptr) return std::nullopt;
  resolve(program, *type.derived);
  if (type.derived->unknown_parent) return "the type that it extends is not known";
  std::string reason;
  any_component(program, type, [&](const Symbol& part) {
    const bool sized = part.indirect() || (element_count(part.shape) != kUnknown &&
                                           (!part.type.is(Category::Character) || part.type.length != kUnknown));
    if (part.is(Symbol::Kind::Procedure)) return false;
    if (!part.type.known() || unfit(part.type) || part.type.polymorphic || !sized ||
        (part.type.is(Category::Character) && part.type.length == kUnknown)) {
      reason = fmt::format("component '{}' is {}", part.name,
                           part.type.known() ? spelling(part.type) : "of a kind or type that is not known");
    } else if (std::set<const DerivedType*> seen;
               !part.indirect() && embeds(part.type.derived, part.scope->derived, seen)) {
      reason = fmt::format("component '{}' makes its type contain itself", part.name);
    }
    return !reason.empty();
  });
  if (reason.empty()) return std::nullopt;
  return reason;
}

void check_declarations(Program& program, Scope& scope) {
  // Resolving a bound may declare another name.
  for (std::size_t i = 0; i < scope.ordered.size(); ++i) {  // NOLINT(modernize-loop-convert)
    Symbol& symbol = *scope.ordered[i];
    resolve(program, symbol);
    if (symbol.dummy && (symbol.external || !symbol.is(Symbol::Kind::Variable) || symbol.name == "*")) {
      program.diagnostics.report(msg::kUnsupported, symbol.where, "a procedure or a label as a dummy in device code");
    } else if (symbol.is(Symbol::Kind::Variable) && !symbol.external && !symbol.intrinsic &&
               symbol.selector_syntax == nullptr && !symbol.storage_associated) {
      check_variable(program, symbol);
    }
  }
}

void check_procedure(Program& program, Procedure& procedure) {
  Scope& scope = *procedure.scope;
  const auto refuse = [&](Location where, const char* rule) {
    program.diagnostics.report(msg::kBadDeclaration, where, procedure.name, rule);
  };
  if (procedure.side == Side::Kernel && procedure.function) refuse(procedure.where, "a kernel must be a subroutine");
  if (procedure.side == Side::Kernel && procedure.elemental) refuse(procedure.where, "a kernel cannot be elemental");
  if (!scope.parent->is_module() && !scope.parent->is(Scope::Kind::File) && !procedure.has_host_side()) {
    refuse(procedure.where, "a device procedure cannot be internal; move it to a module");
  }
  if (scope.contains >= 0)
    refuse(scope.unit->statements[scope.contains].where, "a device procedure cannot contain others");
  for (int i = scope.first; i < scope.last; ++i) {
    const syntax::Statement& statement = scope.unit->statements[i];
    const bool unread = statement.kind == syntax::StatementKind::Other && i < scope.body;
    if (unread || statement.kind == syntax::StatementKind::Entry) {
      program.diagnostics.report(msg::kStatementOnDevice, statement.where, statement.word(statement.tokens.front()));
    }
  }
  check_declarations(program, scope);
}

void check_host_declaration(Program& program, Symbol& symbol) {
  resolve(program, symbol);
  const bool component = symbol.scope->is(Scope::Kind::Type);
  const Procedure* owner = symbol.scope->procedure;
  const char* rule = nullptr;
  if (symbol.space == Space::Shared) {
    rule = "shared data belongs in a kernel or a device procedure";
  } else if (symbol.space == Space::Constant && symbol.indirect()) {
    rule = "constant data cannot be allocatable or a pointer";
  } else if (symbol.space == Space::Texture && !symbol.pointer) {
    rule = "a texture must be a pointer";
  } else if (component && device_only(symbol.space) && !symbol.indirect()) {
    rule = "a device component must be allocatable or a pointer";
  }
  if (rule != nullptr) {
    program.diagnostics.report(msg::kBadDeclaration, symbol.where, symbol.name, rule);
    return;
  }
  const char* form = !on_device(symbol.space)    ? nullptr
                     : symbol.storage_associated ? "'common' or 'equivalence'"
                     : symbol.rank() > kMaxRank  ? "a rank above 7"
                     : symbol.type.polymorphic && device_only(symbol.space) && !symbol.dummy ? "'class'"
                     : owner != nullptr && &symbol == owner->result && !symbol.pointer && device_only(symbol.space)
                         ? "an array result that is no pointer"
                         : nullptr;
  if (form != nullptr) {
    program.diagnostics.report(msg::kUnsupported, symbol.where,
                               fmt::format("{} with {} data ('{}')", form, spelling(symbol.space), symbol.name));
  }
}

void check_where(Program& program, const Stmt& where) {
  if (where.branches.front().tests.empty()) return;
  const int rank = where.branches.front().tests.front()->rank();
  const auto check = [&](const Expr& expr) {
    if (expr.type.known() && (expr.rank() != rank || rank == 0))
      program.diagnostics.report(msg::kShapesDiffer, expr.where);
  };
  for (const Branch& branch : where.branches) {
    for (const Expr* mask : branch.tests) check(*mask);
    for (const Stmt& inner : branch.body) {
      if (inner.kind == Stmt::Kind::Assign) check(*inner.exprs.front());
      if (inner.kind == Stmt::Kind::Where && !inner.branches.front().tests.empty())
        check(*inner.branches.front().tests.front());
    }
  }
}

void check_cases(Program& program, const Stmt& select) {
  std::size_t width = 0;  // Strings compare as if padded with blanks.
  for (const Branch& branch : select.branches) {
    for (const Expr* test : branch.tests) {
      const auto [low, high] = ends_of(*test);
      width = std::max({width, low->text.size(), high->text.size()});
    }
  }
  using Value = std::pair<std::int64_t, std::string>;
  const auto value_of = [&](const Expr& end, std::int64_t open) {
    if (end.absent()) return Value(open, "");
    if (!end.type.is(Category::Character)) return Value(end.integer, "");
    return Value(0, end.text + std::string(width - end.text.size(), ' '));
  };
  const auto unknown = [](const Expr* end) { return !end->absent() && !end->is(Expr::Kind::Literal); };
  std::map<Value, Value> taken;  // From the last value of each range to its first.
  const auto claim = [&](const Expr& test) {
    const auto [low, high] = ends_of(test);
    if (unknown(low) || unknown(high)) return true;
    const Value first = value_of(*low, INT64_MIN);
    const Value last = value_of(*high, INT64_MAX);
    if (first > last) return true;
    const auto next = taken.lower_bound(first);
    return (next == taken.end() || next->second > last) && taken.emplace(last, first).second;
  };
  int defaults = 0;
  for (const Branch& branch : select.branches) {
    bool distinct = !branch.tests.empty() || ++defaults == 1;
    for (const Expr* test : branch.tests) distinct = claim(*test) && distinct;
    if (!distinct && select.exprs.front()->type.known()) program.diagnostics.report(msg::kCasesOverlap, branch.where);
  }
}

void check_jumps_into_blocks(Program& program, const Block& body) {
  std::set<int> all;
  for_each_statement(body, [&](const Stmt& statement) {
    if (statement.label != 0) all.insert(statement.label);
  });
  if (!all.empty()) check_jumps(program, body, all);
}

}  // namespace cuf2cu::sema
