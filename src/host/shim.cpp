#include "host/shim.h"

#include <algorithm>

#include "host/printer.h"
#include "sema/structure.h"

namespace cuf2cu::host {
namespace {

using syntax::StatementKind;

constexpr std::string_view kRuntimeModule = "cuf2cu_runtime";
constexpr std::string_view kRuntimeNames =
    " cuf_aligned cuf_config cuf_constant cuf_copy cuf_data cuf_device cuf_device_objects cuf_download"
    " cuf_download_objects cuf_extent cuf_fetch cuf_ignore cuf_is_device cuf_is_fresh cuf_launch cuf_made cuf_managed"
    " cuf_moved cuf_next cuf_next_alias cuf_next_checked cuf_next_static cuf_no_data cuf_open_ended cuf_pack"
    " cuf_pack_on_host cuf_part cuf_pinned cuf_place cuf_placed cuf_pointer cuf_resizes cuf_slot cuf_stream_of"
    " cuf_subscripts cuf_unpack cuf_unpack_on_host cuf_upload cuf_upload_objects cuf_upload_text cuf_view"
    " cuf_view_objects cuf_view_text cuf_wait cuf_write_back ";

void find_runtime_names(const std::string& line, std::map<std::string, std::set<std::string>>& uses) {
  for (std::size_t at = line.find("cuf_"); at != std::string::npos; at = line.find("cuf_", at + 1)) {
    const std::string name = line.substr(at, line.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789", at) - at);
    if (kRuntimeNames.find(" " + name + " ") != std::string_view::npos) uses[std::string(kRuntimeModule)].insert(name);
    if (name.rfind("cuf_acc_", 0) == 0) uses["cuf2cu_acc"].insert(name);
  }
}

}  // namespace

Lines Imports::use_statements(const Lines& text) const {
  std::map<std::string, std::set<std::string>> all = uses;
  for (const Lines& lines : {text, specifications()}) {
    for (const std::string& line : lines) find_runtime_names(line, all);
  }
  Lines lines;
  for (const auto& [module, items] : all) {
    if (!items.empty()) lines.push_back(fmt::format("use {}, only: {}", module, fmt::join(items, ", ")));
  }
  return lines;
}

Lines Imports::specifications() const {
  Lines bodies;
  for (const auto& interface : interfaces) append(bodies, interface.second);
  Lines lines = declarations;
  if (!bodies.empty()) append(lines, enclose("interface", bodies, "end interface"));
  return lines;
}

int after_uses(const sema::Scope& scope) {
  int position = scope.first;
  for (int i = scope.first; i < scope.body; ++i) {
    if (scope.unit->statements[i].kind == StatementKind::Use && scope.unit->scopes[i] == &scope) position = i + 1;
  }
  return position;
}

Shim::Change& Shim::change_at(int index) {
  if (index - printed_ >= static_cast<int>(changes_.size())) changes_.resize(index - printed_ + 1);
  return changes_.at(index - printed_);
}

void Shim::remove(int first, int last) {
  for (int i = first; i <= last; ++i) {
    change_at(i).replacement = Lines{};
    change_at(i).removed = true;
  }
}

void Shim::prepend(int index, const Lines& lines) {
  Lines& existing = change_at(index).prepended;
  if (std::search(existing.begin(), existing.end(), lines.begin(), lines.end()) == existing.end())
    append(existing, lines);
}

void Shim::substitute(int index, std::string_view from, std::string_view to) {
  if (!replaced(index)) replace(index, {unit.statements[index].text});
  for (std::string& line : *change_at(index).replacement) {
    if (const std::size_t at = line.find(from); at != std::string::npos) line.replace(at, from.size(), to);
  }
}

void Shim::add_module_procedure(sema::Scope& module, const std::string& name, const Lines& lines) {
  if (module.is(sema::Scope::Kind::Module)) change_at(module.body).specifications.push_back("public :: " + name);
  if (module.contains < 0 && change_at(module.last).procedures.empty())
    change_at(module.last).procedures = {"contains"};
  for (const std::string& line : lines) change_at(module.last).procedures.push_back("  " + line);
  uses_runtime_ = true;
}

void Shim::add_imports(int last) {
  std::map<sema::Scope*, Lines> written;
  for (int i = printed_; i <= last; ++i) {
    const Change& change = change_at(i);
    sema::Scope& routine = unit.scopes[i]->routine();
    for (const Lines* lines : {&change.before, &change.prepended, &change.after}) {
      if (!lines->empty()) append(written[&routine], *lines);
    }
    if (change.replacement) append(written[&routine], *change.replacement);
  }
  for (const auto& entry : imports_) written[entry.first];
  for (const auto& [routine, text] : written) {
    const Imports& needed = imports_[routine];
    const Lines uses = needed.use_statements(text);
    uses_runtime_ |= std::any_of(uses.begin(), uses.end(), [](const std::string& use) {
      return use.find(kRuntimeModule) != std::string::npos || use.find("cuf2cu_acc") != std::string::npos;
    });
    // Ahead of the author's, they can make gfortran take two routes to `c_ptr` for two types.
    if (!uses.empty()) append(change_at(after_uses(*routine)).uses, uses);
    if (routine->body >= 0) append(change_at(routine->body).specifications, needed.specifications());
  }
  imports_.clear();
}

// `do 10` may end on a statement that has become several, or on none; such a loop gets an END DO instead.
void Shim::close_labelled_loops(int last) {
  std::vector<std::pair<int, int>> open;
  for (int i = printed_; i <= last; ++i) {
    const syntax::Statement& statement = unit.statements[i];
    const Change& change = change_at(i);
    const int label = sema::end_label(statement);
    if (label != 0 && !change.removed) open.emplace_back(label, i);
    const bool several = !change.prepended.empty() || (change.replacement && change.replacement->size() != 1);
    while (!open.empty() && statement.label != 0 && open.back().first == statement.label) {
      const int loop = open.back().second;
      open.pop_back();
      const syntax::Statement& opening = unit.statements[loop];
      if (!several || (statement.kind == StatementKind::EndDo && !change.removed)) continue;
      if (!replaced(loop)) replace(loop, {opening.text});
      const syntax::Span digits = sema::end_label_of(opening)->span;
      std::string& text = change_at(loop).replacement->back();
      text.erase(digits.begin, text.find_first_not_of(" ,", digits.end) - digits.begin);
      insert_after(i, {"end do " + opening.construct_name});
    }
  }
}

const Renames* Shim::renames_in(const sema::Scope* scope) const {
  for (; scope != nullptr && !renames.empty(); scope = scope->parent) {
    if (const auto found = renames.find(scope); found != renames.end()) return &found->second;
  }
  return nullptr;
}

void Shim::print(int last) {
  close_labelled_loops(last);
  add_imports(last);
  for (int i = printed_; i <= last; ++i) {
    const syntax::Statement& statement = unit.statements[i];
    const Change& change = change_at(i);
    const bool closes = statement.kind == StatementKind::EndUnit || statement.kind == StatementKind::Contains;
    const std::string inner = statement.indent + (closes ? "  " : "");
    printer_.renames = renames_in(unit.scopes[i]);
    printer_.additions(change.uses, inner);
    printer_.additions(change.specifications, inner);
    printer_.additions(change.procedures, statement.indent);
    if (!change.removed) printer_.comments(statement.comments_before);
    printer_.generated(change.before, statement.indent, statement.where);
    if (change.prepended.empty() && !change.replacement) {
      printer_.original(statement);
    } else if (!change.removed) {
      Lines lines = change.prepended;
      append(lines, change.replacement.value_or(Lines{as_written(statement)}));
      if (statement.label != 0 && lines.size() != 1) lines.insert(lines.begin(), "continue");
      if (statement.label != 0) lines.front().insert(0, fmt::format("{} ", statement.label));
      printer_.generated(lines, statement.indent, statement.where, statement.comment);
    }
    printer_.generated(change.after, statement.indent, statement.where);
  }
  changes_.erase(changes_.begin(), changes_.begin() + (last + 1 - printed_));
  printed_ = last + 1;
}

std::string Shim::finish(std::string_view final_comments) {
  print(static_cast<int>(unit.statements.size()) - 1);
  printer_.comments(final_comments);
  return printer_.take_text();
}

}  // namespace cuf2cu::host
