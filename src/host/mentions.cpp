#include "host/mentions.h"

#include <algorithm>

#include "host/interfaces.h"
#include "sema/names.h"
#include "sema/overloads.h"
#include "sema/resolve.h"

namespace cuf2cu::host {

using sema::Symbol;
using syntax::StatementKind;

void for_each_named_symbol(sema::Program& program, sema::Scope& scope, const syntax::Statement& statement,
                           const std::function<void(const std::string&, Symbol&)>& visit) {
  std::string name;
  for (std::size_t i = 0; i < statement.tokens.size(); ++i) {
    if (statement.tokens[i].kind != syntax::TokenKind::Name ||
        (i > 0 && statement.word(statement.tokens[i - 1]) == "%"))
      continue;
    name = statement.word(statement.tokens[i]);
    const std::vector<Symbol*>& symbols = sema::lookup_all(program, scope, name);
    // Visiting may look up other names, but leaves this list where it is.
    for (Symbol* symbol : symbols) visit(name, *symbol);
    const bool may_be_external = symbols.empty() || symbols.front()->procedure == nullptr;
    if (Symbol* global = may_be_external ? scope.unit->file_scope->find(name) : nullptr) visit(name, *global);
  }
}

bool StatementFilter::concerns_device(const sema::Type& type) {
  if (type.derived == nullptr) return false;
  const auto [entry, is_new] = known_.try_emplace(type.derived, false);
  if (!is_new) return entry->second;
  sema::resolve(program_, *type.derived);
  const std::vector<Symbol*>& members = type.derived->scope->ordered;
  const bool built_in = type.derived->scope->parent->built_in && type.derived->name != "dim3";
  return known_[type.derived] =
             built_in ||
             (type.derived->parent != nullptr && concerns_device(sema::derived_type(type.derived->parent))) ||
             std::any_of(members.begin(), members.end(), [&](Symbol* member) { return concerns_device(*member); });
}

bool StatementFilter::concerns_device(sema::Procedure& procedure) {
  return procedure.side == sema::Side::Kernel || procedure.side == sema::Side::Device ||
         sema::has_device_dummy(program_, procedure) || procedure.has_dummy([&](const Symbol& dummy) {
           return !dummy.ignored.empty() || (dialect_.openacc && dummy.contiguous);
         }) ||
         (procedure.result != nullptr && concerns_device(*procedure.result));
}

bool StatementFilter::concerns_device(Symbol& symbol) {
  if (symbol.space != sema::Space::Host) return true;
  if (symbol.is(Symbol::Kind::Opaque))
    return symbol.scope->built_in && (symbol.name == "c_f_pointer" || symbol.name.rfind("cudamem", 0) == 0);
  const bool plain =
      symbol.is(Symbol::Kind::Variable) && symbol.selector_syntax == nullptr &&
      !(symbol.allocatable && symbol.scope->unit->dialect.managed) &&
      (symbol.type_syntax == nullptr || (symbol.type_syntax->base != "type" && symbol.type_syntax->base != "class"));
  if (plain) return false;
  const auto [entry, is_new] = known_.try_emplace(&symbol, false);
  if (!is_new) return entry->second;
  sema::resolve(program_, symbol);
  bool complete = true;
  const bool in_type = symbol.scope->is(sema::Scope::Kind::Type) && symbol.is(Symbol::Kind::Generic);
  std::vector<sema::Procedure*> procedures =
      in_type ? std::vector<sema::Procedure*>{} : sema::specifics_of(program_, symbol, complete);
  if (symbol.procedure != nullptr) procedures.push_back(symbol.procedure);
  return known_[&symbol] =
             symbol.space != sema::Space::Host ||
             concerns_device(symbol.derived != nullptr ? sema::derived_type(symbol.derived) : symbol.type) ||
             std::any_of(procedures.begin(), procedures.end(), [&](sema::Procedure* p) { return concerns_device(*p); });
}

bool StatementFilter::concerns_device(sema::Scope& scope, const syntax::Statement& statement) {
  bool found = statement.kind == StatementKind::Call || statement.kind == StatementKind::If
                   ? statement.text.find("<<<") != std::string::npos
                   : false;
  for (const sema::Scope* around = &scope; around != &scope.routine(); around = around->parent)
    found |= around->lends_components && statement.text.find('%') != std::string::npos;
  for_each_named_symbol(program_, scope, statement,
                        [&](const std::string&, Symbol& symbol) { found = found || concerns_device(symbol); });
  return found;
}

bool may_mix_types(const syntax::Statement& statement) {
  const auto opens = [&](const syntax::Token& token) {
    return token.kind == syntax::TokenKind::Punctuation &&
           (statement.word(token) == "[" || statement.folded.compare(token.span.begin, 2, "(/") == 0);
  };
  return std::any_of(statement.tokens.begin(), statement.tokens.end(), opens);
}

bool StatementFilter::may_call_loosely(sema::Scope& scope, const syntax::Statement& statement) {
  if (statement.kind != StatementKind::Call && statement.kind != StatementKind::If) return false;
  const auto has_fixed_size = [&](Symbol* dummy) {
    if (dummy->bounds_syntax == nullptr) return false;
    sema::resolve(program_, *dummy);
    return sema::element_count(dummy->shape) != sema::kUnknown;
  };
  const auto is_described = [](const Symbol& symbol) { return !symbol.allocatable && has_open_shape(symbol); };
  const auto is_sequence = [&](const Symbol* dummy) {
    return dummy->bounds_syntax != nullptr && !dummy->allocatable && !is_described(*dummy);
  };
  bool found = false;
  // An element of a pointer or an assumed-shape array may be given as the start of a sequence.
  bool takes_sequence = false;
  bool names_described = false;
  for_each_named_symbol(program_, scope, statement, [&](const std::string&, Symbol& symbol) {
    names_described |= is_described(symbol);
    bool complete = true;
    if (symbol.is(Symbol::Kind::Generic)) {
      for (const sema::Procedure* specific : sema::specifics_of(program_, symbol, complete))
        found |= std::any_of(specific->dummies.begin(), specific->dummies.end(), is_sequence);
    }
    if (found || symbol.procedure == nullptr) return;
    const std::vector<Symbol*>& dummies = symbol.procedure->dummies;
    takes_sequence |= std::any_of(dummies.begin(), dummies.end(), is_sequence);
    found = wants_needless_interface(*symbol.procedure) || std::any_of(dummies.begin(), dummies.end(), has_fixed_size);
  });
  return found || (takes_sequence && names_described);
}

bool StatementFilter::may_have_vendor_habit(sema::Scope& scope, const syntax::Statement& statement) {
  if (may_mix_types(statement) || may_call_loosely(scope, statement)) return true;
  bool equates = false;
  bool orders = false;
  bool joins = false;
  const bool bounds_freed =
      statement.kind == StatementKind::Deallocate && statement.folded.find('(') != statement.folded.rfind('(');
  if (bounds_freed) return true;
  for (const syntax::Token& token : statement.tokens) {
    const std::string_view word = statement.word(token);
    if (word == "unit" && statement.kind == StatementKind::InputOutput) return true;
    if (word == "c_loc" || word == "not" || word == "allocated" || word == "random_seed") return true;
    if (token.kind != syntax::TokenKind::Punctuation && token.kind != syntax::TokenKind::DotOperator) continue;
    equates |= word == "==" || word == "/=" || word == ".eq." || word == ".ne.";
    orders |= word[0] == '<' || word[0] == '>' || word == ".lt." || word == ".le." || word == ".gt." || word == ".ge.";
    joins |= word == ".and." || word == ".or." || word == ".not.";
  }
  const StatementKind kind = statement.kind;
  const bool tests = kind == StatementKind::If || kind == StatementKind::IfThen || kind == StatementKind::ElseIf ||
                     (kind == StatementKind::Do && statement.folded.find("while") != std::string::npos);
  return equates || joins || (tests && (!orders || kind == StatementKind::If));
}

const std::string& data_subject(const syntax::Expr& object) {
  if (object.kind == syntax::Expr::Kind::ImpliedDo) return data_subject(object.items.back());
  return object.kind == syntax::Expr::Kind::Name || object.items.empty() ? object.text
                                                                         : data_subject(object.items.front());
}

std::string data_set_text(const syntax::Statement& statement, const syntax::Data::Set& set) {
  return std::string(statement.spelling({set.objects.front().span.begin, set.values.back().span.end})) + "/";
}

}  // namespace cuf2cu::host
