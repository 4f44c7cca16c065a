#include "host/acc_clauses.h"

#include <algorithm>

#include "host/deep_copies.h"
#include "parse/acc_directives.h"
#include "parse/characters.h"
#include "sema/dependences.h"
#include "sema/messages.h"

namespace cuf2cu::host {
namespace {

using sema::Expr;

const Expr& without_subscripts(const Expr& designator) {
  return designator.is(Expr::Kind::Subscripted) ? designator.item(0) : designator;
}

bool moves_data(const syntax::Directive& directive, const std::string& clause) {
  return syntax::is_data_clause(clause) ||
         syntax::is_one_of(clause, {"delete", "detach", "device", "device_resident"}) ||
         (clause == "self" && directive.name == "update");
}

}  // namespace

bool follows_allocation(const sema::Symbol& variable) {
  return variable.declared != sema::Declared::No && variable.indirect() && !variable.dummy &&
         !variable.scope->is_module();
}

std::string ClauseWriter::argument(std::string_view clause) {
  const syntax::Attribute* found = directive_.find(clause);
  return found == nullptr || found->arguments.empty() ? "" : value(found->arguments.front());
}

std::string ClauseWriter::queue() {
  if (directive_.find("async") == nullptr) return "";
  return ", async=" + (argument("async").empty() ? "cuf_acc_default_queue" : argument("async"));
}

std::string ClauseWriter::begin() {
  std::string condition = argument("if");
  if (directive_.name != "update" && directive_.find("self") != nullptr) {
    const std::string on_gpu = argument("self").empty() ? ".false." : fmt::format(".not. ({})", argument("self"));
    condition = condition.empty() ? on_gpu : fmt::format("({}) .and. {}", condition, on_gpu);
  }
  return fmt::format("call cuf_acc_begin({}{}{})", site(directive_.name), condition.empty() ? "" : ", " + condition,
                     queue());
}

Lines ClauseWriter::waits(const std::vector<syntax::Expr>& queues) {
  Lines lines;
  for (const syntax::Expr& given : queues) {
    if (given.kind == syntax::Expr::Kind::Range)
      program.diagnostics.report(msg::kExpected, given.where, "the number of a queue");
    lines.push_back(fmt::format("call cuf_acc_wait({}, {}{})", site("wait"), value(given), queue()));
  }
  if (queues.empty()) lines.push_back(fmt::format("call cuf_acc_wait({}{})", site("wait"), queue()));
  return lines;
}

Lines ClauseWriter::if_wanted(const Lines& lines) {
  const syntax::Attribute* test = directive_.find("if");
  return test == nullptr ? lines : only_if(value(analyser().condition(test->arguments.front())), lines);
}

std::vector<const Expr*> ClauseWriter::variables(const syntax::Attribute& clause) {
  std::vector<const Expr*> list;
  if (!moves_data(directive_, clause.name)) return list;
  for (const syntax::Expr& given : clause.arguments) {
    const Expr& item = analyse(given);
    const sema::Symbol* root = sema::root_symbol(item);
    const bool is_name = given.kind == syntax::Expr::Kind::Name || given.kind == syntax::Expr::Kind::Apply ||
                         given.kind == syntax::Expr::Kind::Component;
    if (root == nullptr ? !is_name || !item.is(Expr::Kind::Opaque) : sema::has_vector_subscript(item)) {
      program.diagnostics.report(msg::kExpected, given.where, "a variable or a section of an array");
    } else if (root == nullptr || !root->parameter) {
      list.push_back(&item);
    }
  }
  return list;
}

Lines ClauseWriter::clause(const std::string& name, const Expr& designator, const std::string& view,
                           const std::string& attachment) {
  Lines lines{fmt::format("call cuf_acc_clause('{}', {}, {}{})", name, view, site(address(designator)), attachment)};
  if (scope.unit->dialect.deep_copies &&
      (name.find("copy") != std::string::npos || syntax::is_one_of(name, {"create", "delete", "device", "self"}))) {
    const Data object{address(designator), designator.type, designator.rank()};
    append(lines, deep_clauses(*this, name, object, directive_.name != "update"));
  }
  for (const Expr* part = &designator; sema::root_symbol(*part) != nullptr && !part->is(Expr::Kind::Variable);) {
    part = part->items.front();
    const sema::Symbol* symbol = sema::whole_symbol(*part);
    if (symbol != nullptr && symbol->indirect())
      lines = only_if(fmt::format("{}({})", intrinsic(symbol->pointer ? "associated" : "allocated"), address(*part)),
                      lines);
    if (symbol != nullptr && symbol->optional)
      lines = only_if(fmt::format("{}({})", intrinsic("present"), address(*part)), lines);
  }
  return lines;
}

Lines ClauseWriter::data_clause(const std::string& name, const Expr& item) {
  if (sema::on_device(sema::space_of(item))) return {};
  const Expr& whole = without_subscripts(item);
  const bool is_pointer = sema::whole_symbol(whole) != nullptr && whole.symbol->indirect();
  if (syntax::is_one_of(name, {"attach", "detach"}) && !is_pointer && !sema::unknown(item))
    program.diagnostics.report(msg::kExpected, item.where, "a pointer or an allocatable");
  std::string view = view_of(item);
  if (item.is(Expr::Kind::Variable) && item.symbol->form == sema::ArrayForm::AssumedSize) {
    if (syntax::is_one_of(directive_.name, {"enter data", "exit data", "update"}))
      program.diagnostics.report(msg::kExpected, item.where, "a section, since the size of this array is not known");
    // It cannot be copied, and need not be if it is there.
    return clause(name == "no_create" ? name : "present", item, fmt::format("cuf_acc_open_ended({})", view));
  }
  if (directive_.name == "declare" && item.is(Expr::Kind::Variable) && follows_allocation(*item.symbol)) return {};
  std::string attachment;
  if (is_pointer && whole.is(Expr::Kind::Component) && directive_.name != "update") {
    // An inherited component is reached through parts that the text does not name.
    const Expr* parent = &whole.item(0);
    while (parent->is(Expr::Kind::Component) && parent->span.end == parent->item(0).span.end) parent = &parent->item(0);
    attachment = ", " + view_of(*parent) + (&whole == &item ? "" : ", " + view_of(whole));
  }
  return clause(name == "deviceptr" ? "present" : name == "device_resident" ? "create" : name, item, view, attachment);
}

Lines ClauseWriter::clauses() {
  Lines lines;
  for (const syntax::Attribute& given : directive_.clauses) {
    if (given.name == "wait") append(lines, waits(given.arguments));
    for (const Expr* item : variables(given)) append(lines, data_clause(given.name, *item));
  }
  return lines;
}

Lines ClauseWriter::guarded_clauses() {
  const Lines lines = clauses();
  return directive_.find("if") == nullptr || lines.empty() ? lines : only_if("cuf_acc_on_gpu()", lines);
}

void ClauseWriter::add_to(VisibleClauses& visible) {
  for (const syntax::Attribute& given : directive_.clauses) {
    if (given.name == "default") visible.by_default = given.arguments.front().text;
    for (const Expr* item : variables(given)) {
      visible.named.insert(sema::root_symbol(*item));
      if (given.name == "no_create") visible.optional.insert(sema::last_symbol(*item));
    }
  }
}

bool ClauseWriter::names(const Expr& designator) {
  return std::any_of(directive_.clauses.begin(), directive_.clauses.end(), [&](const syntax::Attribute& given) {
    const std::vector<const Expr*> items = given.name == "attach" ? std::vector<const Expr*>{} : variables(given);
    return std::any_of(items.begin(), items.end(),
                       [&](const Expr* item) { return sema::same_expression(without_subscripts(*item), designator); });
  });
}

}  // namespace cuf2cu::host
