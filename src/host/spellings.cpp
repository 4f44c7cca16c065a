#include "host/spellings.h"

#include <algorithm>

#include "parse/classify.h"
#include "sema/analyser.h"
#include "sema/link_names.h"
#include "sema/names.h"
#include "sema/scalar_arithmetic.h"

namespace cuf2cu::host {
namespace {

/// Where gfortran takes a BOZ constant for the bits of whatever type is wanted.
bool takes_bits(const syntax::Statement& statement, std::size_t position) {
  constexpr std::string_view kIntrinsics =
      " int real dble cmplx dcmplx iand ior ieor and or xor bge bgt ble blt dshiftl dshiftr merge_bits ";
  const auto word = [&](std::size_t i) {
    return i < statement.tokens.size() ? statement.word(statement.tokens[i]) : "";
  };
  if (statement.kind == syntax::StatementKind::Data) return true;
  const std::string_view before = word(position - 1);
  const std::string_view after = word(position + 1);
  if (!after.empty() && after != "," && after != ")") return false;
  if (before != "(" && before != ",") return before == "=";
  int depth = 0;
  std::size_t i = position;
  while (i > 0 && depth >= 0) {
    const std::string_view token = word(--i);
    depth += token == ")" || token == "]" || token == "/)" ? 1 : token == "(" || token == "[" || token == "(/" ? -1 : 0;
  }
  return word(i) == "(" && word(i + 1) != "/" &&
         kIntrinsics.find(fmt::format(" {} ", word(i - 1))) != std::string_view::npos;
}

bool is_open_name(const syntax::Statement& statement, std::size_t position) {
  const auto is_open = [&](const syntax::Token& token) { return statement.word(token) == "open"; };
  const auto here = statement.tokens.begin() + static_cast<std::ptrdiff_t>(position);
  return statement.word(*here) == "name" && position > 1 && position + 1 < statement.tokens.size() &&
         statement.word(here[1]) == "=" && statement.word(here[-1]) == "," &&
         std::any_of(statement.tokens.begin(), here, is_open);
}

/// As in `status = cudaDeviceSynchronize`.
bool ends_in_bare_function(Shim& shim, int index) {
  const syntax::Statement& statement = shim.unit.statements[index];
  const std::size_t count = statement.tokens.size();
  const bool assigns =
      statement.kind == syntax::StatementKind::Assignment || statement.kind == syntax::StatementKind::If;
  if (!assigns || statement.tokens.back().kind != syntax::TokenKind::Name ||
      statement.word(statement.tokens[count - 2]) != "=")
    return false;
  const sema::Symbol* symbol =
      sema::lookup(shim.program, *shim.unit.scopes[index], std::string(statement.word(statement.tokens.back())));
  if (symbol == nullptr) return false;
  constexpr std::string_view kWithoutArguments =
      " cudadevicesynchronize cudathreadsynchronize cudadevicereset cudagetlasterror cudapeekatlasterror ";
  return symbol->is(sema::Symbol::Kind::Generic) || (symbol->procedure != nullptr && symbol->procedure->function) ||
         (symbol->is(sema::Symbol::Kind::Opaque) &&
          kWithoutArguments.find(" " + symbol->name + " ") != std::string_view::npos);
}

/// gfortran wants a type's parameters declared before the components that use them.
void hoist_type_parameters(Shim& shim, int index) {
  const std::vector<syntax::Statement>& statements = shim.unit.statements;
  const syntax::Words words(statements[index]);
  const std::size_t comma = words.after_type(0);
  if (words[comma] != "," || (words[comma + 1] != "kind" && words[comma + 1] != "len")) return;
  int heading = index;
  while (heading > 0 && statements[heading].kind == syntax::StatementKind::Declaration) --heading;
  if (statements[heading].kind != syntax::StatementKind::Type) return;
  shim.insert_after(heading, {statements[index].text});
  shim.remove(index, index);
}

/// The declaration is left with a name that nothing uses.
void untype(Shim& shim, const syntax::Statement& declaration, const std::vector<std::string>& names) {
  const int index = static_cast<int>(&declaration - shim.unit.statements.data());
  if (names.empty() || syntax::Words(declaration)[0] == "procedure" || shim.replaced(index)) return;
  Edits edits;
  for (const std::string& name : names) {
    const auto token = std::find_if(declaration.tokens.rbegin(), declaration.tokens.rend(),
                                    [&](const syntax::Token& word) { return declaration.word(word) == name; });
    edits.push_back({token->span, sema::generated_name("untyped", {name})});
  }
  shim.replace(index, {edited(declaration, whole_span(declaration), edits)});
}

/// As in `integer :: acc_get_num_devices` beside `use openacc`.
void untype_library_functions(Shim& shim, int index) {
  const syntax::Statement& statement = shim.unit.statements[index];
  const auto* declaration =
      shim.unit.nodes[index] ? std::get_if<syntax::Declaration>(&*shim.unit.nodes[index]) : nullptr;
  if (declaration == nullptr || !declaration->attributes.empty()) return;
  std::vector<std::string> names;
  for (const syntax::Entity& entity : declaration->entities) {
    if (entity.name.text.rfind("acc_get_", 0) != 0 || !entity.bounds.empty()) continue;
    if (!sema::lookup_used(shim.program, *shim.unit.scopes[index], entity.name.text).empty())
      names.push_back(entity.name.text);
  }
  untype(shim, statement, names);
}

/// As in `real :: cpu_time` before `call cpu_time(t)`.
void untype_subroutine(Shim& shim, int index) {
  const syntax::Words call(shim.unit.statements[index]);
  const std::size_t at = call.action();
  if (call[at] != "call" || call[call.after_group(at + 2)] == "%") return;
  const std::string name(call[at + 1]);
  const sema::Symbol* symbol = shim.unit.scopes[index]->routine().find(name);
  if (symbol == nullptr || symbol->type_statement == nullptr || symbol->dummy || symbol->pointer) return;
  untype(shim, *symbol->type_statement, {name});
}

/// NVIDIA's module has these as subroutines, and programs use them both ways.
void call_profiler(Shim& shim, int index) {
  const syntax::Statement& statement = shim.unit.statements[index];
  const syntax::Words words(statement);
  const std::size_t at = words.action();
  if (words[at] != "call" || (words[at + 1] != "cudaprofilerstart" && words[at + 1] != "cudaprofilerstop")) return;
  const sema::Symbol* symbol = sema::lookup(shim.program, *shim.unit.scopes[index], std::string(words[at + 1]));
  if (symbol == nullptr || !symbol->scope->built_in) return;
  shim.substitute(index, statement.spelling({statement.tokens[at].span.begin, statement.tokens.back().span.end}),
                  fmt::format("call cuf_ignore({}())", statement.spelling(statement.tokens[at + 1].span)));
}

/// As in `common /work/ u(n)` beside `real u(n)`.
void drop_repeated_bounds(Shim& shim, int index) {
  const syntax::Statement& statement = shim.unit.statements[index];
  if (!shim.unit.nodes[index]) return;
  Edits edits;
  for (const syntax::Entity& member : shim.unit.nodes[index]->as<syntax::Declaration>().entities) {
    const sema::Symbol* symbol = shim.unit.scopes[index]->find(member.name.text);
    const syntax::Statement* typed = symbol != nullptr ? symbol->type_statement : nullptr;
    const auto folded = [](const syntax::Statement& of, const syntax::Entity& entity) {
      return of.folded.substr(entity.span.begin, entity.bounds_span.end - entity.span.begin);
    };
    if (member.bounds.empty() || typed == nullptr || typed->kind != syntax::StatementKind::Declaration) continue;
    const auto& entities = shim.unit.nodes[typed - shim.unit.statements.data()]->as<syntax::Declaration>().entities;
    if (std::any_of(entities.begin(), entities.end(), [&](const syntax::Entity& entity) {
          return !entity.bounds.empty() && folded(*typed, entity) == folded(statement, member);
        })) {
      edits.push_back({member.bounds_span, ""});
    }
  }
  if (!edits.empty()) shim.replace(index, {edited(statement, whole_span(statement), edits)});
}

/// As in `sizeof(ncclUniqueId)`.
void mend_size_of_type(Shim& shim, int index, std::size_t position) {
  const syntax::Statement& statement = shim.unit.statements[index];
  const syntax::Words words(statement);
  if (words[position + 1] != "(" || words[position + 3] != ")") return;
  const std::string type(words[position + 2]);
  const sema::Symbol* symbol = sema::lookup(shim.program, *shim.unit.scopes[index], type);
  if (symbol == nullptr || !symbol->is(sema::Symbol::Kind::Type)) return;
  const std::string specimen = sema::generated_name("specimen", {std::to_string(index), std::to_string(position)});
  shim.imports(*shim.unit.scopes[index]).declarations.push_back(fmt::format("type({}), pointer :: {}", type, specimen));
  const syntax::Span call{statement.tokens[position].span.begin, statement.tokens[position + 3].span.end};
  shim.substitute(index, statement.spelling(call), fmt::format("sizeof({})", specimen));
}

/// Within `host_data`, an allocatable hides an optional dummy, and is allocated if that is present.
void mend_presence_of_loan(Shim& shim, int index, std::size_t position) {
  const syntax::Statement& statement = shim.unit.statements[index];
  const syntax::Words words(statement);
  if (words[position + 1] != "(" || words[position + 3] != ")") return;
  const std::string name(words[position + 2]);
  sema::Symbol* symbol = sema::lookup(shim.program, *shim.unit.scopes[index], name);
  if (symbol == nullptr || !symbol->lent || symbol->selector == nullptr ||
      sema::on_device(sema::space_of(*symbol->selector)))
    return;
  const syntax::Span call{statement.tokens[position].span.begin, statement.tokens[position + 3].span.end};
  shim.substitute(index, statement.spelling(call), fmt::format("allocated({})", name));
}

/// As in `merge('yes', 'no', flag)`.
void pad_merged_strings(Shim& shim, int index, std::size_t position) {
  const syntax::Statement& statement = shim.unit.statements[index];
  const syntax::Words words(statement);
  const auto is_string = [&](std::size_t i) { return words.is(i, syntax::TokenKind::String) && words[i + 1] == ","; };
  if (words[position + 1] != "(" || !is_string(position + 2) || !is_string(position + 4)) return;
  if (sema::lookup(shim.program, *shim.unit.scopes[index], "merge") != nullptr) return;
  const auto length = [](std::string_view literal) {
    return literal.size() - 2 - (std::count(literal.begin(), literal.end(), literal.back()) - 2) / 2;
  };
  const std::size_t longest = std::max(length(words[position + 2]), length(words[position + 4]));
  Edits edits;
  for (const std::size_t i : {position + 2, position + 4}) {
    const std::uint32_t quote = statement.tokens[i].span.end - 1;
    edits.push_back({{quote, quote}, std::string(longest - length(words[i]), ' ')});
  }
  const syntax::Span both{statement.tokens[position].span.begin, statement.tokens[position + 4].span.end};
  if (const std::string padded = edited(statement, both, edits); padded != statement.spelling(both))
    shim.substitute(index, statement.spelling(both), padded);
}

std::string boz_as_integer(Shim& shim, int index, std::string_view word) {
  const std::size_t quote = word.find_first_of("'\"");
  const char base = quote == 0 ? word.back() : word.front();
  syntax::Expr literal;
  literal.kind = syntax::Expr::Kind::Boz;
  literal.text = (base == 'x' ? 'z' : base) + std::string(word.substr(quote + 1, word.size() - 3));
  const sema::Expr& value = sema::Analyser(shim.program, *shim.unit.scopes[index], sema::Mode::Host).analyse(literal);
  if (!value.type.known()) return std::string(word);
  const std::int64_t number = sema::wrapped(value.integer, value.type.kind);
  return fmt::format(number < 0 ? "({}_{})" : "{}_{}", number, value.type.kind);
}

}  // namespace

std::string module_name(const sema::Scope& module) {
  return module.find(module.name) == nullptr ? module.name : sema::generated_name("module", {module.name});
}

void mend_unit_name(Shim& shim, sema::Scope& unit) {
  if (unit.header < 0 || unit.name.empty()) return;
  const syntax::Statement& heading = shim.unit.statements[unit.header];
  std::string renamed;
  if (heading.kind == syntax::StatementKind::Module && module_name(unit) != unit.name)
    renamed = "module " + module_name(unit);
  for (int i = unit.first; heading.kind == syntax::StatementKind::Program && i < unit.last && renamed.empty(); ++i) {
    const syntax::Statement& statement = shim.unit.statements[i];
    const auto is_own_name = [&](const syntax::Token& token) { return statement.word(token) == unit.name; };
    if (std::any_of(statement.tokens.begin(), statement.tokens.end(), is_own_name))
      renamed = "program " + sema::generated_name("program", {unit.name});
  }
  if (renamed.empty()) return;
  shim.replace(unit.header, {renamed});
  shim.replace(unit.last, {"end " + renamed});
}

void mend_spellings(Shim& shim, int index) {
  const syntax::Statement& statement = shim.unit.statements[index];
  const std::vector<syntax::Token>& tokens = statement.tokens;
  if (statement.kind == syntax::StatementKind::Declaration) {
    hoist_type_parameters(shim, index);
    untype_library_functions(shim, index);
  }
  if (statement.kind == syntax::StatementKind::Common) drop_repeated_bounds(shim, index);
  untype_subroutine(shim, index);
  call_profiler(shim, index);
  if (!shim.replaced(index) && ends_in_bare_function(shim, index)) shim.replace(index, {statement.text + "()"});
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind == syntax::TokenKind::Boz && !takes_bits(statement, i)) {
      shim.substitute(index, statement.spelling(tokens[i].span),
                      boz_as_integer(shim, index, statement.word(tokens[i])));
    } else if (statement.word(tokens[i]) == "sizeof") {
      mend_size_of_type(shim, index, i);
    } else if (statement.word(tokens[i]) == "present") {
      mend_presence_of_loan(shim, index, i);
    } else if (statement.word(tokens[i]) == "merge") {
      pad_merged_strings(shim, index, i);
    } else if (is_open_name(statement, i)) {
      shim.substitute(index, statement.spelling({tokens[i].span.begin, tokens[i + 1].span.end}), "file=");
    } else if (statement.word(tokens[i]) == "int_ptr_kind" && i + 2 < tokens.size() &&
               statement.word(tokens[i + 2]) == ")") {
      shim.substitute(index, statement.spelling({tokens[i].span.begin, tokens[i + 2].span.end}), "8");
    }
  }
}

}  // namespace cuf2cu::host
