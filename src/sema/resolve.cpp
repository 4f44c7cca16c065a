#include "sema/resolve.h"

#include <algorithm>

#include "sema/analyser.h"
#include "sema/constants.h"
#include "sema/data_statements.h"
#include "sema/declarations.h"
#include "sema/messages.h"
#include "sema/modules.h"
#include "sema/names.h"

namespace cuf2cu::sema {
namespace {

using SyntaxKind = syntax::Expr::Kind;

/// Declarations in the body of a device procedure are judged here; all others are left to gfortran.
Mode declaration_mode(Scope& scope) {
  if (scope.in_kernel_loop) return Mode::Loop;
  return scope.in_device_code() && !scope.routine().procedure->interface_only ? Mode::Device : Mode::Host;
}

std::int64_t length_of(Program& program, Scope& scope, const syntax::Expr& length) {
  if (length.kind == SyntaxKind::Star || length.kind == SyntaxKind::Range) return kUnknown;
  const auto value = constant_integer(program, Analyser(program, scope, Mode::Host).analyse(length));
  return value ? std::max<std::int64_t>(*value, 0) : kUnknown;
}

Type derived_type_named(Program& program, Scope& scope, const syntax::TypeSpec& spec) {
  Type type{spec.name == "*" ? Category::Any : Category::Derived};
  type.polymorphic = spec.base == "class";
  for (const Symbol* symbol : lookup_all(program, scope, spec.name)) {
    if (symbol->derived != nullptr && !symbol->derived->parameterised) type.derived = symbol->derived;
  }
  if (type.derived == nullptr && spec.name == "dim3" && scope.in_device_code()) {
    type.derived = built_in_module(program, "cudafor").find("dim3")->derived;
  }
  return type;
}

class SymbolResolver {
 public:
  SymbolResolver(Program& program, Symbol& symbol)
      : program_(program), symbol_(symbol), scope_(*symbol.scope), mode_(declaration_mode(scope_)) {}

  void run() {
    if (symbol_.is(Symbol::Kind::Procedure)) return interface();
    if (!symbol_.is(Symbol::Kind::Variable)) return;
    if (symbol_.selector_syntax != nullptr) return association();
    type();
    array_form();
    space();
    initial_value();
  }

 private:
  const Expr& analyse(const syntax::Expr& expr) { return Analyser(program_, scope_, mode_).analyse(expr); }

  void interface() {
    if (symbol_.procedure != nullptr || symbol_.type_syntax == nullptr) return;
    Symbol* model = lookup_specific(program_, scope_, symbol_.type_syntax->name);
    if (model == nullptr) return;
    resolve(program_, *model);
    if (model->procedure == nullptr) return;
    symbol_.procedure = &program_.new_procedure();
    *symbol_.procedure = *model->procedure;
    symbol_.procedure->name = symbol_.name;
    symbol_.procedure->interface_only = true;
    symbol_.procedure->binding_label.reset();
  }

  void association() {
    const Expr& selector = Analyser(program_, *scope_.parent, mode_).analyse(*symbol_.selector_syntax);
    symbol_.selector = &selector;
    symbol_.type = symbol_.type_syntax == nullptr ? selector.type : resolve(program_, scope_, *symbol_.type_syntax);
    symbol_.shape = selector.shape;
    symbol_.rank_known = symbol_.rank_known && selector.rank_known;
    symbol_.space = symbol_.lent && !on_device(space_of(selector)) ? Space::Device : space_of(selector);
    if (selector.rank() > 0) symbol_.form = ArrayForm::Deferred;
    symbol_.bounds.resize(symbol_.shape.size());
  }

  void type() {
    if (symbol_.type.known()) return;
    const syntax::TypeSpec* spec =
        symbol_.type_syntax != nullptr ? symbol_.type_syntax : implicit_rule(scope_, symbol_.name);
    if (spec == nullptr) return;
    symbol_.type = resolve(program_, scope_, *spec);
    if (symbol_.length_syntax == nullptr) return;
    const std::int64_t length = length_of(program_, scope_, *symbol_.length_syntax);
    if (symbol_.type.is(Category::Character)) {
      symbol_.type.length = length;
    } else {
      symbol_.type.kind = static_cast<int>(symbol_.type.is(Category::Complex) ? length / 2 : length);
    }
  }

  const Expr* bound(const syntax::Expr& given) {
    if (given.absent() || given.kind == SyntaxKind::Star) return nullptr;
    const Expr& expr = Analyser(program_, scope_, mode_, symbol_.bounds_statement).integer_scalar(given);
    const Expr* folded = fold(program_, expr);
    return folded != nullptr ? folded : &expr;
  }

  void array_form() {
    if (symbol_.bounds_syntax == nullptr) return;
    const std::vector<syntax::Expr>& dimensions = *symbol_.bounds_syntax;
    const syntax::Expr& last = dimensions.back();
    if (last.kind == SyntaxKind::AssumedRank) {
      symbol_.form = ArrayForm::AssumedRank;
      symbol_.rank_known = false;
      return;
    }
    if (is_implied_allocatable(symbol_)) symbol_.allocatable = true;
    const syntax::Expr& last_upper = last.kind == SyntaxKind::Range ? last.items[1] : last;
    symbol_.form = last_upper.kind == SyntaxKind::Star ? ArrayForm::AssumedSize
                   : !last_upper.absent()              ? ArrayForm::Explicit
                   : symbol_.indirect()                ? ArrayForm::Deferred
                                                       : ArrayForm::AssumedShape;
    symbol_.shape.assign(dimensions.size(), kUnknown);
    symbol_.bounds.resize(dimensions.size());
    if (symbol_.form == ArrayForm::Deferred) return;
    for (std::size_t d = 0; d < dimensions.size(); ++d) {
      const bool is_range = dimensions[d].kind == SyntaxKind::Range;
      const Expr* lower = is_range ? bound(dimensions[d].items[0]) : nullptr;
      set_bounds(d, lower != nullptr ? lower : &program_.integer(1),
                 bound(is_range ? dimensions[d].items[1] : dimensions[d]));
    }
  }

  void set_bounds(std::size_t d, const Expr* lower, const Expr* upper) {
    symbol_.bounds[d] = {lower, upper};
    if (upper != nullptr && lower->is(Expr::Kind::Literal) && upper->is(Expr::Kind::Literal))
      symbol_.shape[d] = trip_count(lower->integer, upper->integer, 1);
  }

  void space() {
    if (symbol_.parameter) {
      symbol_.space = Space::Host;
    } else if (scope_.in_device_code() && !scope_.is(Scope::Kind::Type)) {
      if (scope_.routine().procedure->has_host_side()) {
        symbol_.space = Space::Host;
      } else if (symbol_.space == Space::Host) {
        symbol_.space = Space::Device;
      }
    } else if (symbol_.space == Space::Constant && has_default_values(program_, symbol_.type)) {
      symbol_.space = Space::Device;  // The host must be able to store the defaults.
    } else if (scope_.unit->dialect.managed && symbol_.space == Space::Host && symbol_.allocatable &&
               !symbol_.type.is(Category::Character) && !symbol_.type.polymorphic) {
      symbol_.space = Space::Managed;
    }
  }

  void initial_value() {
    if (symbol_.enumerator && symbol_.initial_syntax == nullptr) return next_enumerator();
    // The values of host variables stay with gfortran.
    const bool needed = symbol_.parameter || scope_.is(Scope::Kind::Type) || mode_ != Mode::Host;
    if (!needed) return;
    if (symbol_.in_data_statement) symbol_.initial = data_value(program_, symbol_);
    if (symbol_.initial_syntax == nullptr || symbol_.pointer) return;
    const Expr& value = initialiser();
    if (symbol_.parameter && symbol_.type.is(Category::Character) && symbol_.type.length == kUnknown) {
      symbol_.type.length = value.type.length;
    }
    if (symbol_.parameter && symbol_.form == ArrayForm::AssumedSize && value.rank() == symbol_.rank()) {
      take_shape(value.shape);
    }
    const Expr& converted = Analyser(program_, scope_, mode_).assigned(value, symbol_.type);
    const Expr* folded = fold_to_shape(program_, converted, symbol_.shape);
    symbol_.initial = folded != nullptr ? folded : &converted;
  }

  const Expr& initialiser() {
    const syntax::Expr& given = *symbol_.initial_syntax;
    const bool old_style =
        given.kind == SyntaxKind::Constructor && symbol_.initial_statement->text[given.span.begin] == '/';
    const Expr* listed = old_style ? listed_value(program_, symbol_, given.items) : nullptr;
    return listed != nullptr ? *listed : analyse(given);
  }

  void take_shape(const Shape& shape) {
    symbol_.form = ArrayForm::Explicit;
    for (std::size_t d = 0; d < shape.size(); ++d) {
      const Expr* lower = symbol_.bounds[d].lower;
      if (shape[d] != kUnknown) set_bounds(d, lower, &program_.integer(wrapping_sum(lower->integer, shape[d] - 1)));
    }
  }

  void next_enumerator() {
    Symbol* previous = symbol_.previous_enumerator;
    if (previous == nullptr) {
      symbol_.initial = &program_.integer(0);
      return;
    }
    resolve(program_, *previous);
    if (previous->initial != nullptr && previous->initial->is(Expr::Kind::Literal)) {
      symbol_.initial = &program_.integer(wrapping_sum(previous->initial->integer, 1));
    }
  }

  Program& program_;
  Symbol& symbol_;
  Scope& scope_;
  Mode mode_;
};

bool search_components(Program& program, const Type& type, const std::function<bool(const Symbol&)>& test,
                       std::set<DerivedType*>& seen) {
  if (type.derived == nullptr || !seen.insert(type.derived).second) return false;
  resolve(program, *type.derived);
  return std::any_of(type.derived->components.begin(), type.derived->components.end(), [&](const Symbol* component) {
    return test(*component) || (!component->pointer && search_components(program, component->type, test, seen));
  });
}

}  // namespace

const syntax::TypeSpec* implicit_rule(Scope& scope, const std::string& name) {
  static const syntax::TypeSpec integer{"integer", {}, {}, {}, {}, {}};
  static const syntax::TypeSpec real{"real", {}, {}, {}, {}, {}};
  const char letter = name.empty() ? '_' : name.front();
  for (const Scope* s = &scope; s != nullptr; s = s->parent) {
    if (s->implicit_none) return nullptr;
    if (letter >= 'a' && letter <= 'z' && s->implicit[letter - 'a'] != nullptr) return s->implicit[letter - 'a'];
    if (s->procedure != nullptr && s->procedure->interface_only && !s->procedure->separate) break;
  }
  return letter >= 'i' && letter <= 'n' ? &integer : &real;
}

Type resolve(Program& program, Scope& scope, const syntax::TypeSpec& spec) {
  if (spec.base == "type" || spec.base == "class") return derived_type_named(program, scope, spec);
  const Dialect& dialect = scope.unit->dialect;
  Type type = spec.base == "integer"      ? integer_type(dialect.integer_kind)
              : spec.base == "enumerator" ? integer_type(4)
              : spec.base == "real"       ? real_type(dialect.real_kind)
              : spec.base == "complex"    ? complex_type(dialect.real_kind)
              : spec.base == "logical"    ? logical_type(dialect.integer_kind)
              : spec.base == "character"  ? character_type(1)
                                          : Type{};
  if (!spec.kind.absent()) {
    const auto kind = constant_integer(program, Analyser(program, scope, declaration_mode(scope)).analyse(spec.kind));
    type.kind = kind && *kind > 0 && *kind <= 16 ? static_cast<int>(*kind) : 0;
  }
  if (!spec.length.absent()) type.length = length_of(program, scope, spec.length);
  return type;
}

void resolve(Program& program, Symbol& symbol) {
  if (symbol.progress != Progress::Pending) return;
  const Program::Descent descent(program, symbol.where);
  if (!descent) return;
  const Program::Lasting lasting(program);
  symbol.progress = Progress::Running;
  SymbolResolver(program, symbol).run();
  symbol.progress = Progress::Done;
  // The scalar result of a host function reaches its caller as a value, wherever it is said to live.
  const Procedure* owner = symbol.scope->procedure;
  if (owner != nullptr && owner->result == &symbol && owner->side == Side::Host && symbol.space == Space::Device &&
      symbol.rank() == 0 && !symbol.indirect()) {
    symbol.space = Space::Host;
  }
}

void resolve(Program& program, DerivedType& type) {
  if (type.progress != Progress::Pending) return;
  type.progress = Progress::Running;
  if (!type.parent_name.empty()) {
    const syntax::TypeSpec spec{"type", {}, {}, type.parent_name, {}, {}};
    DerivedType* parent = derived_type_named(program, *type.scope->parent, spec).derived;
    if (parent != nullptr) resolve(program, *parent);
    // A parent that is still being resolved has no list of components yet, but has its place in a chain that ends.
    for (const DerivedType* ancestor = parent; ancestor != nullptr; ancestor = ancestor->parent) {
      if (ancestor == &type || ancestor->parent_name == type.name) parent = nullptr;
    }
    type.parent = parent;
    type.unknown_parent = parent == nullptr || parent->unknown_parent;
  }
  if (type.parent != nullptr) {
    Symbol& inherited = program.new_symbol(*type.scope, type.parent_name, {});
    inherited.type = derived_type(type.parent);
    inherited.progress = Progress::Done;
    type.components.push_back(&inherited);
    type.has_bindings |= type.parent->has_bindings;
  }
  for (Symbol* member : type.scope->ordered) {
    if (member->is(Symbol::Kind::Variable) || member->is(Symbol::Kind::Procedure)) type.components.push_back(member);
  }
  for (Symbol* component : type.components) resolve(program, *component);
  type.progress = Progress::Done;
}

void resolve(Program& program, Procedure& procedure) {
  for (Symbol* dummy : procedure.dummies) resolve(program, *dummy);
  if (procedure.result != nullptr) resolve(program, *procedure.result);
}

std::vector<Symbol*> all_components(const DerivedType& type) {
  if (type.parent == nullptr) return type.components;
  std::vector<Symbol*> components = all_components(*type.parent);
  components.insert(components.end(), type.components.begin() + 1, type.components.end());
  return components;
}

bool any_component(Program& program, const Type& type, const std::function<bool(const Symbol&)>& test) {
  std::set<DerivedType*> seen;
  return search_components(program, type, test, seen);
}

bool has_default_values(Program& program, const Type& type) {
  return any_component(program, type, [](const Symbol& component) {
    return component.initial_syntax != nullptr || component.allocatable;
  });
}

bool owns_device_data(Program& program, const Type& type) {
  return any_component(program, type,
                       [](const Symbol& component) { return component.allocatable && component.space != Space::Host; });
}

}  // namespace cuf2cu::sema
