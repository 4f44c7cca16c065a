#include "sema/acc_structure.h"

#include <algorithm>

#include "parse/acc_directives.h"
#include "sema/declarations.h"
#include "sema/messages.h"
#include "sema/names.h"
#include "sema/structure.h"

namespace cuf2cu::sema {
namespace {

using syntax::StatementKind;

int end_of_code(const Unit& unit, int index) {
  const Scope& routine = unit.scopes[index]->routine();
  return routine.contains < 0 ? routine.last : routine.contains;
}

/// Follows the nesting of Fortran's constructs.
class Nesting {
 public:
  /// False if the statement ends or continues a construct that was open before the first.
  bool pass(const syntax::Statement& statement) {
    const int change = depth_change(statement.kind);
    if (open_.empty() && (change < 0 || continues_construct(statement.kind))) return false;
    if (change > 0) open_.push_back(&statement);
    if (change < 0) open_.pop_back();
    while (statement.label != 0 && !open_.empty() && end_label(*open_.back()) == statement.label) open_.pop_back();
    return true;
  }

  [[nodiscard]] const std::vector<const syntax::Statement*>& open() const { return open_; }

 private:
  std::vector<const syntax::Statement*> open_;
};

std::optional<Extent> extent_of_loop(const Unit& unit, int index, const std::string& name) {
  int first = index + 1;
  while (unit.statements[first].kind == StatementKind::Unroll || unit.statements[first].kind == StatementKind::OpenMp)
    ++first;
  const int last = end_of_construct(unit, first);
  if (last >= end_of_code(unit, index)) return std::nullopt;
  const std::string_view after = acc_name(unit.statements[last + 1]);
  const bool closed = after == "end " + name || after == fmt::format("end {}", syntax::compute_construct(name));
  return Extent{index + 1, last, closed ? last + 1 : last};
}

std::optional<Extent> extent_of_block(const Unit& unit, int index, const std::string& name) {
  Nesting nesting;
  int depth = 0;
  for (int i = index + 1; i < end_of_code(unit, index) && nesting.pass(unit.statements[i]); ++i) {
    const std::string_view inner = acc_name(unit.statements[i]);
    depth += inner == name ? 1 : inner == "end " + name ? -1 : 0;
    if (depth < 0) return nesting.open().empty() ? std::optional(Extent{index + 1, i - 1, i}) : std::nullopt;
  }
  return std::nullopt;
}

Procedure* own_procedure(const Scope& from, const std::string& name) {
  for (const Scope* scope = &from; scope != nullptr; scope = scope->parent) {
    for (const std::string& key : {name, specific_key(name)}) {
      const Symbol* symbol = scope->find(key);
      if (symbol != nullptr && symbol->procedure != nullptr) return symbol->procedure;
    }
  }
  return nullptr;
}

void apply_routine(Program& program, Scope& scope, const syntax::Directive& directive, Location where) {
  if (const syntax::Attribute* bind = directive.find("bind"))
    program.diagnostics.report(msg::kUnsupported, bind->where, "the 'bind' clause");
  if (directive.arguments.empty() && scope.procedure == nullptr)
    program.diagnostics.report(msg::kExpected, where, "the name of a procedure in parentheses");
  std::vector<Procedure*> procedures{directive.arguments.empty() ? scope.procedure : nullptr};
  for (const syntax::Expr& name : directive.arguments) {
    procedures.push_back(own_procedure(scope, name.text));
    scope.named_routines.insert(name.text);
  }
  for (Procedure* procedure : procedures) {
    if (procedure != nullptr && procedure->side == Side::Host) procedure->side = Side::HostAndDevice;
  }
}

void apply_declare(Program& program, Scope& scope, const syntax::Attribute& clause) {
  const Declared how = clause.name == "copyin" ? Declared::CopiedIn
                       : clause.name == "link" ? Declared::Linked
                                               : Declared::Created;
  const bool lasts = how != Declared::Created || clause.name == "create" || clause.name == "device_resident";
  for (const syntax::Expr& item : clause.arguments) {
    Symbol* symbol = item.kind == syntax::Expr::Kind::Name ? scope.find(item.text) : nullptr;
    if (scope.is_module() && (symbol == nullptr || !lasts)) {
      program.diagnostics.report(msg::kExpected, item.where,
                                 "a whole variable of this module, in create, copyin, device_resident or link");
    } else if (symbol != nullptr && !symbol->parameter && symbol->space == Space::Host) {
      symbol->declared = how;
    }
  }
}

class RoutineFinder {
 public:
  RoutineFinder(Program& program, Unit& unit) : program_(program), unit_(unit) {}

  void scan(int first, int last) {
    const Program::Descent descent(program_, unit_.statements[first].where);
    for (int i = first; descent && i <= last; ++i) {
      const syntax::Statement& statement = unit_.statements[i];
      if (statement.kind == StatementKind::OpenAcc || is_specification(statement.kind)) continue;
      for (const syntax::Token& token : statement.tokens) {
        if (token.kind == syntax::TokenKind::Name) visit(*unit_.scopes[i], std::string(statement.word(token)));
      }
    }
  }

 private:
  void visit(Scope& scope, const std::string& name) {
    const std::vector<Symbol*> symbols = lookup_all(program_, scope, name);
    for (Symbol* symbol : symbols) {
      bool complete = true;
      if (symbol->is(Symbol::Kind::Generic)) {
        for (Procedure* specific : specifics_of(program_, *symbol, complete)) promote(specific);
      }
      promote(symbol->procedure);
    }
    const bool may_be_external =
        symbols.empty() || (symbols.front()->is(Symbol::Kind::Variable) && symbols.front()->bounds_syntax == nullptr &&
                            !symbols.front()->dummy);
    if (const Symbol* global = may_be_external ? unit_.file_scope->find(name) : nullptr) promote(global->procedure);
  }

  void promote(Procedure* procedure) {
    if (procedure == nullptr || procedure->side != Side::Host || procedure->interface_only ||
        procedure->scope->unit != &unit_ || procedure->scope->contains >= 0) {
      return;
    }
    const Scope& scope = *procedure->scope;
    const auto is_for_host = [&](const Symbol* symbol) {
      return symbol->space != Space::Host || (symbol->allocatable && symbol->dummy && unit_.dialect.managed);
    };
    if (std::any_of(scope.ordered.begin(), scope.ordered.end(), is_for_host)) return;
    procedure->side = Side::HostAndDevice;
    procedure->implicit_routine = true;
    scan(scope.body, scope.last - 1);
  }

  Program& program_;
  Unit& unit_;
};

void find_implicit_routines(Program& program, Unit& unit) {
  RoutineFinder finder(program, unit);
  for (int i = 0; i < static_cast<int>(unit.statements.size()); ++i) {
    const Scope* scope = unit.scopes[i];
    const Procedure* procedure = scope != nullptr && scope->header == i ? scope->procedure : nullptr;
    if (procedure != nullptr && procedure->side == Side::HostAndDevice) finder.scan(scope->body, scope->last - 1);
    if (is_offloaded_loop(program, unit, i)) finder.scan(i, end_of_construct(unit, i));
    if (syntax::compute_construct(acc_name(unit.statements[i])).empty()) continue;
    if (const auto extent = extent_of_directive(program, unit, i)) finder.scan(extent->first, extent->last);
  }
}

}  // namespace

std::string_view acc_name(const syntax::Statement& statement) {
  return statement.kind == StatementKind::OpenAcc ? syntax::directive_name(statement).name : std::string_view();
}

bool is_offloaded_loop(Program& program, Unit& unit, int index) {
  if (!unit.dialect.stdpar || unit.statements[index].kind != StatementKind::Do) return false;
  const syntax::Node* node =
      unit.statements[index].folded.find("concurrent") != std::string::npos ? program.parse(unit, index) : nullptr;
  return node != nullptr && node->as<syntax::Do>().form == syntax::Do::Form::Concurrent &&
         !unit.scopes[index]->in_device_code();
}

int end_of_construct(const Unit& unit, int index) {
  Nesting nesting;
  const int end = end_of_code(unit, index);
  while (index < end && nesting.pass(unit.statements[index]) && !nesting.open().empty()) ++index;
  return index;
}

std::optional<Extent> extent_of_directive(Program& program, const Unit& unit, int index) {
  const std::string name(acc_name(unit.statements[index]));
  const bool combined = name.find(" loop") != std::string::npos;
  const std::optional<Extent> extent =
      combined ? extent_of_loop(unit, index, name) : extent_of_block(unit, index, name);
  if (!extent) program.diagnostics.report(msg::kMissingEnd, unit.statements[index].where);
  return extent;
}

bool may_jump_out(Program& program, Unit& unit, const Extent& extent) {
  std::set<int> labels;
  for (int i = extent.first; i <= extent.last; ++i) labels.insert(unit.statements[i].label);
  Nesting nesting;
  for (int i = extent.first; i <= extent.last && nesting.pass(unit.statements[i]); ++i) {
    StatementKind kind = unit.statements[i].kind;
    const bool may_jump = kind == StatementKind::If || kind == StatementKind::ArithmeticIf ||
                          (kind >= StatementKind::Exit && kind <= StatementKind::Return);
    const syntax::Node* node = may_jump ? program.parse(unit, i, false) : nullptr;
    if (node != nullptr && kind == StatementKind::If) {
      kind = node->as<syntax::Guarded>().action.kind;
      node = node->as<syntax::Guarded>().action.node.get();
    }
    if (node == nullptr) continue;
    bool leaves = kind == StatementKind::Return;
    if (const auto* jump = std::get_if<syntax::Jump>(node)) {
      leaves = std::any_of(jump->labels.begin(), jump->labels.end(), [&](int to) { return labels.count(to) == 0; });
    } else if (const auto* named = std::get_if<syntax::Named>(node)) {
      leaves = std::none_of(nesting.open().begin(), nesting.open().end(), [&](const syntax::Statement* opening) {
        return named->name.text.empty() ? opening->kind == StatementKind::Do
                                        : opening->construct_name == named->name.text;
      });
    }
    if (leaves) return true;
  }
  return false;
}

void apply_acc_declarations(Program& program, Unit& unit) {
  bool any = unit.dialect.stdpar;
  for (int i = 0; i < static_cast<int>(unit.statements.size()); ++i) {
    if (unit.statements[i].kind != StatementKind::OpenAcc) continue;
    any = true;
    const syntax::Node* node = program.parse(unit, i);
    if (node == nullptr) continue;
    const auto& directive = node->as<syntax::Directive>();
    if (directive.name == "routine") apply_routine(program, *unit.scopes[i], directive, unit.statements[i].where);
    for (const syntax::Attribute& clause : directive.clauses) {
      if (directive.name == "declare") apply_declare(program, *unit.scopes[i], clause);
    }
  }
  if (any && !unit.imported && !program.diagnostics.any()) find_implicit_routines(program, unit);
}

}  // namespace cuf2cu::sema
