#include "parse/acc_directives.h"

#include <array>
#include <utility>

#include "parse/characters.h"
#include "parse/classify.h"
#include "parse/messages.h"

namespace cuf2cu::syntax {
namespace {

// Lists of names, each between blanks.
constexpr std::string_view kDataClauses = " copy copyin copyout create no_create present deviceptr attach ";
constexpr std::string_view kComputeClauses = " async wait device_type if self default ";
constexpr std::string_view kShapeClauses = " num_gangs num_workers vector_length ";
constexpr std::string_view kPrivateClauses = " private firstprivate reduction ";
constexpr std::string_view kLoopClauses =
    " collapse gang worker vector seq independent auto tile device_type private reduction ";

constexpr std::string_view kBareClauses = " seq independent auto finalize if_present nohost read write update capture ";
constexpr std::string_view kOptionalListClauses = " async wait gang worker vector self ";
constexpr std::string_view kSingleValueClauses =
    " async if default collapse num_gangs num_workers vector_length device_num default_async bind ";

struct DirectiveRow {
  std::string_view name;
  std::array<std::string_view, 5> clauses;
  bool takes_arguments = false;
};

constexpr std::array<DirectiveRow, 30> kDirectives{{
    {"parallel", {kDataClauses, kComputeClauses, kShapeClauses, kPrivateClauses}},
    {"kernels", {kDataClauses, kComputeClauses, kShapeClauses}},
    {"serial", {kDataClauses, kComputeClauses, kPrivateClauses}},
    {"parallel loop", {kDataClauses, kComputeClauses, kShapeClauses, kPrivateClauses, kLoopClauses}},
    {"kernels loop", {kDataClauses, kComputeClauses, kShapeClauses, kLoopClauses}},
    {"serial loop", {kDataClauses, kComputeClauses, kPrivateClauses, kLoopClauses}},
    {"loop", {kLoopClauses}},
    {"data", {kDataClauses, " if default async wait "}},
    {"enter data", {" if async wait copyin create attach "}},
    {"exit data", {" if async wait copyout delete detach finalize "}},
    {"host_data", {" use_device if if_present "}},
    {"update", {" async wait device_type if if_present self device "}},
    {"wait", {" async if "}, true},
    {"cache", {}, true},
    {"atomic", {" read write update capture "}},
    {"declare", {" copy copyin copyout create present deviceptr device_resident link "}},
    {"routine", {" gang worker vector seq bind device_type nohost "}, true},
    {"init", {" device_type device_num if "}},
    {"shutdown", {" device_type device_num if "}},
    {"set", {" default_async device_num device_type if "}},
    {"end parallel", {}},
    {"end kernels", {}},
    {"end serial", {}},
    {"end parallel loop", {}},
    {"end kernels loop", {}},
    {"end serial loop", {}},
    {"end loop", {}},
    {"end data", {}},
    {"end host_data", {}},
    {"end atomic", {}},
}};

bool is_listed(std::string_view list, std::string_view name) {
  return list.find(" " + std::string(name) + " ") != kNowhere;
}

/// How many tokens spell the name, whose blanks may be left out; none if they do not.
std::size_t spelling_of(const Words& words, std::string_view name) {
  std::string wanted(name);
  wanted.erase(std::remove(wanted.begin(), wanted.end(), ' '), wanted.end());
  std::string joined;
  std::size_t count = 0;
  while (joined.size() < wanted.size() && words.is_name(count)) joined += words[count++];
  return joined == wanted ? count : 0;
}

std::string present_day_name(const std::string& clause) {
  constexpr std::string_view kLongPrefix = "present_or_";
  if (clause.rfind(kLongPrefix, 0) == 0) return clause.substr(kLongPrefix.size());
  if (is_one_of(clause, {"pcopy", "pcopyin", "pcopyout", "pcreate"})) return clause.substr(1);
  return clause == "host" ? "self" : clause == "dtype" ? "device_type" : clause;
}

/// `copyin(readonly: a)` promises only what the translator works out itself.
void drop_readonly(std::vector<Expr>& list) {
  if (!list.empty() && list.front().kind == Expr::Kind::Range && list.front().items[0].text == "readonly") {
    list.front() = Expr(list.front().items[1]);
  }
}

bool has_operator(const Attribute& clause, const Statement& statement) {
  return !clause.arguments.empty() && statement.text[clause.arguments.front().span.end - 1] == ':' &&
         clause.arguments.front().kind == Expr::Kind::Name;
}

const char* fault_of(const Attribute& clause, const DirectiveRow& row, const Statement& statement) {
  const auto allows = [&](std::string_view list) { return is_listed(list, clause.name); };
  const std::size_t count = clause.arguments.size();
  if (std::none_of(row.clauses.begin(), row.clauses.end(), allows))
    return "is no clause of this directive in OpenACC 2.7";
  if (allows(kBareClauses)) return count == 0 ? nullptr : "takes no arguments";
  if (count == 0 && !allows(kOptionalListClauses)) return "needs arguments in parentheses";
  if (count > 1 && (allows(kSingleValueClauses) || (clause.name == "self" && row.name != "update")))
    return "takes one argument";
  if (clause.name == "reduction" && (!has_operator(clause, statement) || count < 2))
    return "needs an operator, a colon and variables";
  if (clause.name == "default" && !is_one_of(clause.arguments.front().text, {"none", "present"}))
    return "takes 'none' or 'present'";
  const auto has_modifier = [](const Expr& item) {
    return item.kind == Expr::Kind::Range || item.kind == Expr::Kind::Keyword;
  };
  const bool modified = std::any_of(clause.arguments.begin(), clause.arguments.end(), has_modifier);
  const bool names_dimension = clause.name == "gang" && modified && !clause.arguments.front().items.empty() &&
                               clause.arguments.front().items.front().text == "dim";
  if (names_dimension || (modified && !is_one_of(clause.name, {"gang", "worker", "vector"})))
    return "has a modifier that is not in OpenACC 2.7";
  return nullptr;
}

bool names_this_device(const Attribute& device_type) {
  return std::any_of(device_type.arguments.begin(), device_type.arguments.end(), [](const Expr& type) {
    return is_one_of(type.text, {"nvidia", "acc_device_nvidia"});
  });
}

/// Clauses after `device_type` are for those types only, and come before the directive's own.
void keep_those_for_this_device(std::vector<Attribute>& clauses) {
  const bool is_named = std::any_of(clauses.begin(), clauses.end(), [](const Attribute& clause) {
    return clause.name == "device_type" && names_this_device(clause);
  });
  std::vector<Attribute> kept;
  std::vector<Attribute> general;
  std::vector<Attribute>* list = &general;
  for (Attribute& clause : clauses) {
    if (clause.name == "device_type") {
      const bool applies = is_named ? names_this_device(clause) : clause.arguments.front().kind == Expr::Kind::Star;
      list = applies ? &kept : nullptr;
    } else if (list != nullptr) {
      list->push_back(std::move(clause));
    }
  }
  std::move(general.begin(), general.end(), std::back_inserter(kept));
  clauses = std::move(kept);
}

}  // namespace

DirectiveName directive_name(const Statement& statement) {
  DirectiveName longest;
  for (const DirectiveRow& row : kDirectives) {
    const std::size_t tokens = spelling_of(Words(statement), row.name);
    if (tokens > longest.tokens) longest = {row.name, tokens};
  }
  // NVIDIA's compiler takes `end parallel do` for `end parallel loop`.
  if (longest.name.substr(0, 4) == "end " && Words(statement)[longest.tokens] == "do") ++longest.tokens;
  return longest;
}

bool settle_clauses(Directive& directive, const Statement& statement, Diagnostics& diagnostics) {
  const DirectiveRow& row = *std::find_if(kDirectives.begin(), kDirectives.end(),
                                          [&](const DirectiveRow& known) { return known.name == directive.name; });
  bool sound = row.takes_arguments || directive.arguments.empty();
  if (!sound) diagnostics.report(msg::kBadAccClause, statement.where, directive.name, "takes no arguments");
  for (Attribute& clause : directive.clauses) {
    const std::string written = std::exchange(clause.name, present_day_name(clause.name));
    // NVIDIA's compiler takes this too. Analysis finds the operator, and the clause brings the result back.
    if (clause.name == "reduction" && !has_operator(clause, statement) && !compute_construct(directive.name).empty())
      clause.name = "copy";
    if (clause.name == "copyin") drop_readonly(clause.arguments);
    if (const char* fault = fault_of(clause, row, statement)) {
      diagnostics.report(msg::kBadAccClause, clause.where, written, fault);
      sound = false;
    }
  }
  if (sound && !is_one_of(directive.name, {"init", "shutdown", "set"})) keep_those_for_this_device(directive.clauses);
  return sound;
}

std::string_view compute_construct(std::string_view directive) {
  const std::string_view first = directive.substr(0, directive.find(' '));
  return is_one_of(first, {"parallel", "kernels", "serial"}) ? first : std::string_view();
}

bool is_data_clause(std::string_view clause) { return is_listed(kDataClauses, clause); }

}  // namespace cuf2cu::syntax
