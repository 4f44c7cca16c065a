#include "sema/structure.h"

#include "sema/acc_structure.h"
#include "sema/declarations.h"
#include "sema/messages.h"
#include "sema/names.h"

namespace cuf2cu::sema {
namespace {

using syntax::StatementKind;

class ScopeBuilder {
 public:
  ScopeBuilder(Program& program, Unit& unit) : program_(program), unit_(unit), scope_(unit.file_scope) {}

  void run() {
    for (index_ = 0; index_ < static_cast<int>(unit_.statements.size()); ++index_) {
      if (open_.size() > kMaxOpenConstructs) {
        program_.diagnostics.report(msg::kNestedTooDeeply, statement().where, kMaxOpenConstructs);
        return;
      }
      if (!step()) return;
    }
    if (!open_.empty()) program_.diagnostics.report(msg::kMissingEnd, unit_.statements[open_.back().index].where);
  }

 private:
  /// Something that awaits its `end`. Interface blocks and `select` constructs have no scope of their own.
  struct Open {
    StatementKind closer;
    int index;
    Scope* outer;
    Symbol* generic = nullptr;
  };

  [[nodiscard]] const syntax::Statement& statement() const { return unit_.statements[index_]; }
  [[nodiscard]] bool inside(StatementKind closer) const { return !open_.empty() && open_.back().closer == closer; }

  /// False when the structure is too broken to go on.
  bool step() {
    const StatementKind kind = statement().kind;
    if (scope_->is(Scope::Kind::File) && !starts_unit(kind)) {
      if (kind == StatementKind::Unroll || kind == StatementKind::IgnoreTkr || acc_name(statement()) == "routine")
        return true;
      open(Scope::Kind::Program, StatementKind::EndUnit).header = -1;
      scope_->first = index_;
    }
    unit_.scopes[index_] = scope_;
    switch (kind) {
      case StatementKind::Program:
      case StatementKind::BlockData:
      case StatementKind::Module:
      case StatementKind::Submodule: return open_program_unit();
      case StatementKind::Subroutine:
      case StatementKind::Function: return open_procedure();
      case StatementKind::ModuleProcedure: return module_procedure();
      case StatementKind::Interface: return open_interface();
      case StatementKind::Type: return open_type();
      case StatementKind::Contains:
        end_specification();
        scope_->contains = index_;
        return true;
      case StatementKind::EndUnit:
      case StatementKind::EndInterface:
      case StatementKind::EndType:
      case StatementKind::EndBlock:
      case StatementKind::EndAssociate:
      case StatementKind::EndSelect: return close();
      case StatementKind::OpenAcc:
        if (acc_name(statement()) == "end host_data") return close();
        break;
      case StatementKind::Enum: enumerator_ = nullptr; return true;
      default: break;
    }
    if (is_specification(kind)) {
      specification();
    } else if (!statement_function()) {
      executable();
    }
    return true;
  }

  static bool starts_unit(StatementKind kind) {
    return kind == StatementKind::Program || kind == StatementKind::Module || kind == StatementKind::Submodule ||
           kind == StatementKind::BlockData || kind == StatementKind::Subroutine || kind == StatementKind::Function;
  }

  Scope& open(Scope::Kind kind, StatementKind closer) {
    open_.push_back({closer, index_, scope_});
    return enter(kind);
  }

  Scope& enter(Scope::Kind kind) {
    Scope& scope = program_.new_scope(kind, scope_);
    scope.header = index_;
    scope.first = index_ + 1;
    scope_->children.push_back(&scope);
    scope_ = unit_.scopes[index_] = &scope;
    return scope;
  }

  bool close() {
    if (!inside(statement().kind)) {
      auto& error = program_.diagnostics.report(msg::kUnmatchedEnd, statement().where, statement().text);
      if (!open_.empty()) error.note(msg::kStillOpen, unit_.statements[open_.back().index].where);
      return false;
    }
    if (scope_ != open_.back().outer) {
      end_specification();
      scope_->last = index_;
    }
    scope_ = open_.back().outer;
    open_.pop_back();
    return true;
  }

  void end_specification() {
    if (scope_->body < 0) scope_->body = index_;
  }

  bool misplaced() {
    program_.diagnostics.report(msg::kMisplacedUnit, statement().where)
        .note(msg::kStillOpen, unit_.statements[open_.back().index].where);
    return false;
  }

  bool open_program_unit() {
    const syntax::Node* node = program_.parse_lasting(unit_, index_);
    if (node == nullptr) return false;
    if (!open_.empty()) return misplaced();
    if (const auto* submodule = std::get_if<syntax::Submodule>(node)) {
      Scope& scope = open(Scope::Kind::Submodule, StatementKind::EndUnit);
      scope.ancestor = submodule->ancestor.text;
      scope.name = scope.ancestor + "@" + submodule->name.text;
      scope.host_module = scope.ancestor + (submodule->parent.text.empty() ? "" : "@" + submodule->parent.text);
    } else {
      const bool is_module = statement().kind == StatementKind::Module;
      open(is_module ? Scope::Kind::Module : Scope::Kind::Program, StatementKind::EndUnit).name =
          node->as<syntax::Named>().name.text;
    }
    if (scope_->is_module()) program_.modules[scope_->name] = scope_;
    return true;
  }

  bool open_procedure() {
    const syntax::Node* node = program_.parse_lasting(unit_, index_);
    if (node == nullptr) return false;
    const bool is_interface = inside(StatementKind::EndInterface);
    if (!open_.empty() && !is_interface && scope_->contains < 0) return misplaced();
    const auto& header = node->as<syntax::Procedure>();
    if (is_interface && open_.back().generic != nullptr) open_.back().generic->specifics.push_back(header.name.text);
    declare_procedure(program_, open(Scope::Kind::Procedure, StatementKind::EndUnit), header, statement(),
                      is_interface);
    return true;
  }

  bool module_procedure() {
    const syntax::Node* node = program_.parse_lasting(unit_, index_);
    if (node == nullptr) return false;
    const auto& names = node->as<syntax::Names>().names;
    if (inside(StatementKind::EndInterface)) {
      for (const syntax::Name& name : names) add_specific(name);
    } else if (!scope_->is_module() || scope_->contains < 0) {
      return misplaced();
    } else {
      declare_separate_body(program_, open(Scope::Kind::Procedure, StatementKind::EndUnit), names.front());
    }
    return true;
  }

  void add_specific(const syntax::Name& name) {
    if (Symbol* generic = open_.back().generic) generic->specifics.push_back(name.text);
  }

  bool open_interface() {
    const syntax::Node* node = program_.parse_lasting(unit_, index_);
    if (node == nullptr) return false;
    const syntax::Name& name = node->as<syntax::Interface>().generic;
    open_.push_back({StatementKind::EndInterface, index_, scope_,
                     name.text.empty() ? nullptr : &declare_generic(program_, *scope_, name)});
    return true;
  }

  bool open_type() {
    const syntax::Node* node = program_.parse_lasting(unit_, index_);
    if (node == nullptr) return false;
    declare_type(program_, open(Scope::Kind::Type, StatementKind::EndType), node->as<syntax::TypeDefinition>());
    return true;
  }

  void specification() {
    const syntax::Node* node = program_.parse_lasting(unit_, index_);
    if (node == nullptr) return;
    const auto* declaration = std::get_if<syntax::Declaration>(node);
    if (declaration != nullptr && inside(StatementKind::EndInterface)) {
      for (const syntax::Entity& entity : declaration->entities) add_specific(entity.name);
      return;
    }
    record_specification(program_, *scope_, statement(), *node);
    if (declaration == nullptr || !declaration->type || declaration->type->base != "enumerator") return;
    for (const syntax::Entity& entity : declaration->entities) {
      Symbol& symbol = *scope_->find(entity.name.text);
      symbol.enumerator = symbol.parameter = true;
      symbol.previous_enumerator = std::exchange(enumerator_, &symbol);
    }
  }

  bool statement_function() {
    const syntax::Statement& current = statement();
    if (current.kind != StatementKind::Assignment || scope_->body >= 0 || current.word(current.tokens[1]) != "(") {
      return false;
    }
    const syntax::Node* node = program_.parse_lasting(unit_, index_, false);
    return node != nullptr && declare_statement_function(program_, *scope_, node->as<syntax::Assignment>());
  }

  void executable() {
    const StatementKind kind = statement().kind;
    const std::string_view directive = acc_name(statement());
    const bool may_be_specification = kind == StatementKind::Other ||
                                      (kind == StatementKind::OpenMp && declarative()) || directive == "declare" ||
                                      directive == "routine";
    if (!may_be_specification) end_specification();
    if (directive == "host_data") {
      open_host_data();
    } else if (kind == StatementKind::Block) {
      open(Scope::Kind::Block, StatementKind::EndBlock);
    } else if (kind == StatementKind::Associate) {
      open_.push_back({StatementKind::EndAssociate, index_, scope_});
      enter_construct(index_, nullptr);
    } else if (kind == StatementKind::SelectCase || kind == StatementKind::SelectType ||
               kind == StatementKind::SelectRank) {
      open_.push_back({StatementKind::EndSelect, index_, scope_});
    } else if ((kind == StatementKind::TypeGuard || kind == StatementKind::RankGuard) &&
               inside(StatementKind::EndSelect)) {
      scope_->last = index_;
      scope_ = open_.back().outer;
      enter_construct(open_.back().index, program_.parse_lasting(unit_, index_, false));
    }
  }

  [[nodiscard]] bool declarative() const {
    const std::string& text = statement().folded;
    return text.rfind("threadprivate", 0) == 0 || text.rfind("declare", 0) == 0 || text.rfind("requires", 0) == 0;
  }

  void open_host_data() {
    Scope& scope = open(Scope::Kind::Construct, StatementKind::OpenAcc);
    scope.body = scope.first;
    const syntax::Node* node = program_.parse_lasting(unit_, index_);
    if (node == nullptr) return;
    for (const syntax::Attribute& clause : node->as<syntax::Directive>().clauses) {
      for (std::size_t i = 0; clause.name == "use_device" && i < clause.arguments.size(); ++i) {
        const syntax::Expr& item = clause.arguments[i];
        const syntax::Expr& name = item.kind == syntax::Expr::Kind::Apply ? item.items.front() : item;
        const bool is_part = name.kind != syntax::Expr::Kind::Name;
        scope.lends_components |= is_part;
        Symbol& symbol = program_.declare(
            scope, is_part ? fmt::format("cuf_lent_{}_{}", index_, scope.ordered.size()) : name.text, name.where);
        symbol.selector_syntax = &name;
        symbol.lent = true;
      }
    }
  }

  void enter_construct(int opener, const syntax::Node* guard) {
    Scope& scope = enter(Scope::Kind::Construct);
    scope.body = scope.first;
    const syntax::Node* node = program_.parse_lasting(unit_, opener);
    if (node == nullptr) return;
    for (const auto& item : node->as<syntax::Associations>().items) {
      Symbol& symbol =
          program_.declare(scope, item.name.text.empty() ? item.selector.text : item.name.text, item.selector.where);
      symbol.selector_syntax = &item.selector;
      if (guard == nullptr) continue;
      const auto* by_type = std::get_if<syntax::TypeGuard>(guard);
      if (by_type == nullptr) symbol.rank_known = false;
      if (by_type != nullptr && by_type->type) symbol.type_syntax = &*by_type->type;
    }
  }

  Program& program_;
  Unit& unit_;
  Scope* scope_;
  int index_ = 0;
  std::vector<Open> open_;
  Symbol* enumerator_ = nullptr;
};

}  // namespace

bool is_specification(StatementKind kind) {
  return (kind >= StatementKind::Interface && kind <= StatementKind::IgnoreTkr) || kind == StatementKind::Entry;
}

int depth_change(StatementKind kind) {
  switch (kind) {
    case StatementKind::IfThen:
    case StatementKind::Do:
    case StatementKind::SelectCase:
    case StatementKind::SelectType:
    case StatementKind::SelectRank:
    case StatementKind::WhereBlock:
    case StatementKind::ForallBlock:
    case StatementKind::Associate:
    case StatementKind::Block: return 1;
    case StatementKind::EndIf:
    case StatementKind::EndDo:
    case StatementKind::EndSelect:
    case StatementKind::EndWhere:
    case StatementKind::EndForall:
    case StatementKind::EndAssociate:
    case StatementKind::EndBlock: return -1;
    default: return 0;
  }
}

bool continues_construct(StatementKind kind) {
  return kind == StatementKind::ElseIf || kind == StatementKind::Else || kind == StatementKind::ElseWhere ||
         (kind >= StatementKind::Case && kind <= StatementKind::RankGuard);
}

const syntax::Token* end_label_of(const syntax::Statement& statement) {
  const std::size_t position = statement.construct_name.empty() ? 1 : 3;
  const bool labelled = statement.kind == StatementKind::Do && statement.tokens.size() > position &&
                        statement.tokens[position].kind == syntax::TokenKind::Integer;
  return labelled ? &statement.tokens[position] : nullptr;
}

int end_label(const syntax::Statement& statement) {
  const syntax::Token* label = end_label_of(statement);
  return label != nullptr ? std::stoi(std::string(statement.word(*label).substr(0, 9))) : 0;
}

void build_scopes(Program& program, Unit& unit) {
  unit.nodes.resize(unit.statements.size());
  unit.file_scope = &program.new_scope(Scope::Kind::File, nullptr);
  unit.file_scope->unit = &unit;
  unit.scopes.assign(unit.statements.size(), unit.file_scope);
  const std::size_t errors = program.diagnostics.errors().size();
  ScopeBuilder(program, unit).run();
  if (errors == program.diagnostics.errors().size()) apply_acc_declarations(program, unit);
  // Only now is it known which procedures also run on the device, where threads would share a saved local.
  for (Scope* scope : unit.scopes) {
    const Procedure* procedure = unit.dialect.saves_locals ? scope->procedure : nullptr;
    if (procedure != nullptr && procedure->side == Side::Host && !procedure->recursive) scope->saves_all = true;
  }
}

}  // namespace cuf2cu::sema
