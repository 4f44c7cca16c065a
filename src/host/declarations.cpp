#include "host/declarations.h"

#include <algorithm>

#include "host/generics.h"
#include "host/mentions.h"
#include "host/rewriter.h"
#include "host/storage.h"
#include "host/uses.h"
#include "parse/classify.h"
#include "sema/declarations.h"
#include "sema/messages.h"
#include "sema/resolve.h"

namespace cuf2cu::host {
namespace {

using sema::Symbol;
using syntax::StatementKind;

/// gfortran checks nothing about the argument of such a dummy. It must be in an interface, since it cannot be used.
bool is_unchecked(const Symbol& symbol) {
  const sema::Procedure* owner = symbol.scope->procedure;
  return owner != nullptr && owner->is_only_declared() &&
         (symbol.ignores('t') || symbol.ignores('k') || symbol.ignores('r')) && !symbol.value && !symbol.indirect() &&
         (symbol.form != sema::ArrayForm::AssumedShape || owner->binding_label);
}

/// NVIDIA's compiler ignores `value` and `intent` on a name that is no dummy.
bool has_stray_attribute(const Symbol& symbol) {
  return (symbol.value || symbol.intent != sema::Intent::None) && !sema::may_be_dummy(symbol);
}

/// As in `type(c_devptr) :: p = c_null_ptr`.
bool starts_as_host_null(const syntax::Entity& entity, const Symbol* symbol) {
  return entity.initial.text == "c_null_ptr" && symbol != nullptr && symbol->space == sema::Space::Host &&
         symbol->type_syntax != nullptr && symbol->type_syntax->name == "c_devptr";
}

class SpecificationRewriter {
 public:
  SpecificationRewriter(Shim& shim, int index)
      : shim_(shim),
        program_(shim.program),
        index_(index),
        statement_(shim.unit.statements[index]),
        scope_(*shim.unit.scopes[index]) {}

  void run() {
    const syntax::Node& node = *shim_.unit.nodes[index_];
    switch (statement_.kind) {
      case StatementKind::Subroutine:
      case StatementKind::Function: return heading(node.as<syntax::Procedure>());
      case StatementKind::Use: return rewrite_use(shim_, index_);
      case StatementKind::Interface: return rewrite_interface(shim_, index_);
      case StatementKind::Data: return data(node.as<syntax::Data>());
      case StatementKind::IgnoreTkr: return ignore_tkr();
      case StatementKind::Namelist: return namelist();
      case StatementKind::Generic:
      case StatementKind::Declaration:
      case StatementKind::Attribute:
        if (scope_.is(sema::Scope::Kind::Type) && scope_.contains >= 0 && index_ > scope_.contains)
          return rewrite_bindings(shim_, index_);
        if (statement_.kind != StatementKind::Generic) declaration(node.as<syntax::Declaration>());
        return;
      default: return;
    }
  }

 private:
  void heading(const syntax::Procedure& procedure) {
    Edits edits;
    for (const syntax::Attribute& prefix : procedure.prefixes) {
      if (prefix.name == "attributes" || prefix.name == "launch_bounds") edits.push_back({prefix.span, ""});
    }
    // NVIDIA's compiler lets a function declare the type of its result a second time.
    if (procedure.type && scope_.procedure->result->type_statement != &statement_)
      edits.push_back({procedure.type->span, ""});
    if (edits.empty()) return;
    const std::string text = edited(statement_, whole_span(statement_), edits);
    shim_.replace(index_, {text.substr(text.find_first_not_of(' '))});
  }

  [[nodiscard]] bool placed(const std::string& name) const {
    const Symbol* symbol = scope_.find(name);
    return symbol != nullptr && is_placed(*symbol);
  }

  void data(const syntax::Data& data) {
    std::vector<std::string> kept;
    for (const auto& set : data.sets) {
      const std::string& first = data_subject(set.objects.front());
      for (const syntax::Expr& object : set.objects) {
        if (data_subject(object) == first || !(placed(first) || placed(data_subject(object)))) continue;
        program_.diagnostics.report(msg::kUnsupported, object.where,
                                    "one list of DATA values for a device variable and another variable");
      }
      if (!placed(first)) kept.push_back(data_set_text(statement_, set));
    }
    if (kept.size() != data.sets.size())
      shim_.replace(index_, kept.empty() ? Lines{} : Lines{"data " + comma_separated(kept)});
  }

  void namelist() {
    for_each_named_symbol(program_, scope_, statement_, [&](const std::string& name, Symbol& symbol) {
      if (sema::device_only(symbol.space))
        program_.diagnostics.report(msg::kDeviceDataOnHost, statement_.where, "put in a namelist", name);
    });
  }

  void ignore_tkr() {
    std::vector<std::string> names;
    for (Symbol* dummy : scope_.procedure != nullptr ? scope_.procedure->dummies : std::vector<Symbol*>{}) {
      sema::resolve(program_, *dummy);
      if (is_unchecked(*dummy) && shim_.defined_names.insert(fmt::format("{} {}", scope_.header, dummy->name)).second)
        names.push_back(dummy->name);
    }
    shim_.replace(index_, {});
    if (!names.empty())
      shim_.insert_before(scope_.body, {"!GCC$ attributes no_arg_check :: " + comma_separated(names)});
  }

  /// The text of part of the declaration, with inquiries about placed arrays answered.
  std::string part(syntax::Span span, const std::vector<const syntax::Expr*>& expressions) {
    Edits edits;
    const std::function<void(const syntax::Expr&)> edit = [&](const syntax::Expr& expr) {
      if (expr.kind == syntax::Expr::Kind::Range) std::for_each(expr.items.begin(), expr.items.end(), edit);
      if (expr.absent() || expr.kind == syntax::Expr::Kind::Range || expr.kind == syntax::Expr::Kind::Star ||
          expr.span.empty())
        return;
      Rewriter rewriter(shim_, scope_, statement_);
      rewriter.in_specification();
      edits.push_back({expr.span, rewriter.value(expr)});
    };
    for (const syntax::Expr* expr : inquires_ ? expressions : std::vector<const syntax::Expr*>{}) edit(*expr);
    return edited(statement_, span, edits);
  }

  static std::vector<const syntax::Expr*> pointers_to(const std::vector<syntax::Expr>& items) {
    std::vector<const syntax::Expr*> list;
    list.reserve(items.size());
    for (const syntax::Expr& item : items) list.push_back(&item);
    return list;
  }

  std::string type_text(const syntax::TypeSpec& type, const Symbol* symbol) {
    const auto other = shim_.declared_types.find(symbol);
    return other != shim_.declared_types.end() ? other->second : part(type.span, {&type.kind, &type.length});
  }

  /// Empty for an attribute that is dropped.
  std::string attribute_text(const syntax::Attribute& attribute, const Symbol* symbol) {
    const bool is_placed_here = symbol != nullptr && is_placed(*symbol);
    if (sema::space_attribute(attribute)) {
      const bool needs_save = is_placed_here && !scope_.is_module() && !scope_.is(sema::Scope::Kind::Program) &&
                              is_static(*symbol) && !symbol->saved && !scope_.saves_all;
      if (needs_save) saves_.push_back(symbol->name);
      return is_placed_here ? "allocatable" : "";
    }
    if (attribute.name == "attributes") return "value";
    if (symbol == nullptr) return std::string(statement_.spelling(attribute.span));
    if ((attribute.name == "value" || attribute.name == "intent") && has_stray_attribute(*symbol)) return "";
    if (attribute.name == "dimension" && !attribute.arguments.empty()) {
      return is_placed_here          ? "dimension" + deferred_shape(symbol->rank())
             : is_unchecked(*symbol) ? "dimension(*)"
                                     : part(attribute.span, pointers_to(attribute.arguments));
    }
    if (attribute.name == "intent" && shim_.declared_intents.count(symbol) != 0) return "";
    // gfortran would give an intent(out) argument its default values, from the host.
    const bool out = attribute.name == "intent" && symbol->intent == sema::Intent::Out;
    if (out && !symbol->indirect() && (sema::device_only(symbol->space) || is_unchecked(*symbol)))
      return "intent(inout)";
    if (attribute.name == "contiguous" && is_unchecked(*symbol)) return "";
    return std::string(statement_.spelling(attribute.span));
  }

  std::string entity_text(const syntax::Entity& entity, const Symbol* symbol) {
    if (starts_as_host_null(entity, symbol)) {
      return edited(statement_, entity.span, {{entity.initial.span, symbol->type_syntax->name + "(c_null_ptr)"}});
    }
    std::vector<const syntax::Expr*> expressions = pointers_to(entity.bounds);
    expressions.push_back(&entity.initial);
    if (symbol == nullptr || !(is_placed(*symbol) || is_unchecked(*symbol))) return part(entity.span, expressions);
    const std::string shape = entity.bounds.empty() ? "" : is_placed(*symbol) ? deferred_shape(symbol->rank()) : "(*)";
    const std::string length =
        entity.length.absent() ? "" : fmt::format("*({})", statement_.spelling(entity.length.span));
    return std::string(statement_.spelling(entity.name.span)) + shape + length;
  }

  bool needs_change(const syntax::Declaration& declaration) {
    for_each_named_symbol(program_, scope_, statement_,
                          [&](const std::string&, Symbol& symbol) { inquires_ |= is_placed(symbol); });
    inquires_ |= may_mix_types(statement_);
    const auto is_cuda = [](const syntax::Attribute& a) { return a.name == "attributes" || sema::space_attribute(a); };
    return inquires_ || std::any_of(declaration.attributes.begin(), declaration.attributes.end(), is_cuda) ||
           std::any_of(declaration.entities.begin(), declaration.entities.end(), [&](const syntax::Entity& entity) {
             const Symbol* symbol = scope_.find(entity.name.text);
             return symbol != nullptr &&
                    (symbol->space != sema::Space::Host || !symbol->ignored.empty() || has_stray_attribute(*symbol) ||
                     starts_as_host_null(entity, symbol) || sema::is_implied_allocatable(*symbol) ||
                     shim_.declared_types.count(symbol) != 0 || shim_.declared_intents.count(symbol) != 0);
           });
  }

  [[nodiscard]] bool is_declared_with(const std::string& name, const std::string& access) const {
    const Symbol* symbol = scope_.find(name);
    const syntax::Statement* declaring = symbol == nullptr ? nullptr
                                         : symbol->derived != nullptr
                                             ? &shim_.unit.statements[symbol->derived->scope->header]
                                             : symbol->type_statement;
    if (declaring == nullptr) return false;
    const syntax::Words words(*declaring);
    for (std::size_t i = 1; i < words.size() && words[i] != "::"; ++i) {
      if (words[i] == access && words[i - 1] == ",") return true;
    }
    return false;
  }

  /// NVIDIA's compiler lets a name be given the same access twice.
  void access(const syntax::Declaration& declaration, const std::string& given) {
    std::vector<std::string> kept;
    for (const syntax::Entity& entity : declaration.entities) {
      const bool is_new =
          shim_.defined_names.insert(fmt::format("{} {} {}", scope_.header, given, entity.name.text)).second;
      if (is_new && !is_declared_with(entity.name.text, given)) kept.emplace_back(statement_.spelling(entity.span));
    }
    if (kept.size() != declaration.entities.size())
      shim_.replace(index_, kept.empty() ? Lines{} : Lines{given + " :: " + comma_separated(kept)});
  }

  void declaration(const syntax::Declaration& declaration) {
    if (declaration.entities.empty()) return;
    const std::string& first = declaration.type ? declaration.type->base : declaration.attributes.front().name;
    if (first == "public" || first == "private") return access(declaration, first);
    if (first == "bind" || first == "save" || !needs_change(declaration)) return;
    if (first == "parameter") {
      std::vector<const syntax::Expr*> values;
      for (const syntax::Entity& entity : declaration.entities) values.push_back(&entity.initial);
      return replace({part(whole_span(statement_), values)});
    }
    // Entities that end up with the same attributes stay in one statement.
    Lines lines;
    std::string previous;
    for (const syntax::Entity& entity : declaration.entities) {
      Symbol* symbol = scope_.find(entity.name.text);
      if (symbol != nullptr) sema::resolve(program_, *symbol);
      std::vector<std::string> words;
      if (declaration.type) words.push_back(type_text(*declaration.type, symbol));
      if (declaration.type && symbol != nullptr && sema::is_implied_allocatable(*symbol))
        words.emplace_back("allocatable");
      for (const syntax::Attribute& attribute : declaration.attributes)
        words.push_back(attribute_text(attribute, symbol));
      if (declaration.type && shim_.declared_intents.count(symbol) != 0)
        words.push_back(shim_.declared_intents.at(symbol));
      words.erase(std::remove(words.begin(), words.end(), ""), words.end());
      if (words.empty() && !entity.bounds.empty()) words.emplace_back("dimension");
      if (words.empty()) continue;
      const std::string opening = comma_separated(words) + " :: ";
      if (opening != std::exchange(previous, opening)) lines.push_back(opening);
      lines.back() += (lines.back().size() == opening.size() ? "" : ", ") + entity_text(entity, symbol);
    }
    if (!saves_.empty()) lines.push_back("save :: " + comma_separated(saves_));
    replace(std::move(lines));
  }

  /// Keeps the author's layout if no more than spacing would change.
  void replace(Lines lines) {
    const auto squeezed = [](std::string text) {
      text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
      return text;
    };
    if (lines.size() != 1 || squeezed(lines.front()) != squeezed(statement_.text))
      shim_.replace(index_, std::move(lines));
  }

  Shim& shim_;
  sema::Program& program_;
  int index_;
  const syntax::Statement& statement_;
  sema::Scope& scope_;
  bool inquires_ = false;  ///< Its expressions may need changes.
  std::vector<std::string> saves_;
};

}  // namespace

void rewrite_specification(Shim& shim, int index) {
  if (shim.unit.nodes[index]) SpecificationRewriter(shim, index).run();
}

}  // namespace cuf2cu::host
