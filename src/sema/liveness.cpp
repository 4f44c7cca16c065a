#include "sema/liveness.h"

#include <algorithm>

#include "sema/acc_structure.h"
#include "sema/structure.h"

namespace cuf2cu::sema {
namespace {

using syntax::StatementKind;

/// Walks forward through statements, keeping track of whether the variable has certainly been set.
class ReadFinder {
 public:
  /// With `by_parts`, assigning to a part counts as setting it.
  explicit ReadFinder(const Symbol& variable, bool by_parts = false) : name_(variable.name), by_parts_(by_parts) {}

  bool finds_read(const Unit& unit, int first, int last) {
    return std::any_of(unit.statements.begin() + first, unit.statements.begin() + std::max(last + 1, first),
                       [&](const syntax::Statement& statement) { return reads(statement); });
  }

 private:
  struct Open {
    const syntax::Statement* opening;
    bool set_before;
    bool set_in_all = true;
    bool has_else = false;
  };

  bool reads(const syntax::Statement& statement) {
    const StatementKind kind = statement.kind;
    if (is_specification(kind) || (kind == StatementKind::OpenAcc && !is_data_directive(statement))) return false;
    const bool ends_own_loop = !open_.empty() && end_label(*open_.back().opening) == statement.label;
    if ((statement.label != 0 && !ends_own_loop) || kind < StatementKind::Interface) set_ = false;
    if (continues_construct(kind)) next_branch(kind);
    const std::size_t target = position_of_target(statement);
    bool sets = false;
    for (std::size_t i = 0; i < statement.tokens.size(); ++i) {
      if (statement.word(statement.tokens[i]) != name_ || (i > 0 && statement.word(statement.tokens[i - 1]) == "%"))
        continue;
      const bool is_target = i == target && (by_parts_ ? kind == StatementKind::Assignment
                                                       : i + 1 < statement.tokens.size() &&
                                                             statement.word(statement.tokens[i + 1]) == "=");
      if (!is_target && !set_) return true;
      sets |= is_target;
    }
    set_ |= sets;
    if (depth_change(kind) > 0) open_.push_back({&statement, set_});
    if (depth_change(kind) < 0) close();
    while (statement.label != 0 && !open_.empty() && end_label(*open_.back().opening) == statement.label) close();
    return false;
  }

  static bool is_data_directive(const syntax::Statement& statement) {
    return acc_name(statement).find("loop") == std::string_view::npos;
  }

  static std::size_t position_of_target(const syntax::Statement& statement) {
    if (statement.kind == StatementKind::Assignment) return 0;
    if (statement.kind != StatementKind::Do) return statement.tokens.size();
    return (statement.construct_name.empty() ? 1 : 3) + (end_label(statement) != 0 ? 1 : 0);
  }

  void next_branch(StatementKind kind) {
    if (!open_.empty()) {
      open_.back().set_in_all &= set_;
      open_.back().has_else = kind == StatementKind::Else;
    }
    set_ = !open_.empty() && open_.back().set_before;
  }

  void close() {
    // An inner loop fills a work array.
    if (by_parts_ && open_.size() > 1 && open_.back().opening->kind == StatementKind::Do) return open_.pop_back();
    set_ = !open_.empty() && (open_.back().set_before || (open_.back().has_else && open_.back().set_in_all && set_));
    if (!open_.empty()) open_.pop_back();
  }

  std::string_view name_;
  bool by_parts_;
  std::vector<Open> open_;
  bool set_ = false;
};

bool is_seen_elsewhere(const Scope& routine, const Symbol& variable) {
  const bool is_result = routine.procedure != nullptr && routine.procedure->result == &variable;
  return &variable.scope->routine() != &routine || variable.dummy || variable.target || variable.pointer ||
         variable.storage_associated || variable.selector_syntax != nullptr || is_result;
}

}  // namespace

bool may_be_read_after(const Unit& unit, const Symbol& variable, Statements writers, Statements within) {
  if (ReadFinder(variable).finds_read(unit, writers.last + 1, within.last)) return true;
  // A loop around the writers, or a jump back, leads to earlier statements.
  for (int i = within.first; i < writers.first; ++i) {
    const syntax::Statement& statement = unit.statements[i];
    const bool loops = statement.kind == StatementKind::Do;
    const int end = loops ? end_of_construct(unit, i) : i;
    const bool returns_here =
        loops ? end >= writers.last : statement.label != 0 && statement.kind != StatementKind::Format;
    if (returns_here && ReadFinder(variable).finds_read(unit, i, writers.first - 1)) return true;
    if (!returns_here) i = end;
  }
  return false;
}

bool may_be_read_after(const Unit& unit, const Symbol& variable, Statements writers) {
  const Scope& routine = unit.scopes[writers.first]->routine();
  if (is_seen_elsewhere(routine, variable) || variable.allocatable) return true;
  const bool lasts =
      variable.saved || routine.saves_all || variable.initial_syntax != nullptr || variable.in_data_statement;
  if (lasts && routine.procedure != nullptr && ReadFinder(variable).finds_read(unit, routine.body, writers.first - 1))
    return true;
  return may_be_read_after(unit, variable, writers, {routine.body, routine.last});
}

bool is_work_array(const Unit& unit, const Symbol& array, Statements loop) {
  const Scope& routine = unit.scopes[loop.first]->routine();
  if (is_seen_elsewhere(routine, array) || ReadFinder(array, true).finds_read(unit, loop.first, loop.last))
    return false;
  for (int i = routine.body; i <= routine.last; ++i) {
    const StatementKind kind = unit.statements[i].kind;
    if (kind == StatementKind::Allocate || kind == StatementKind::Deallocate || kind == StatementKind::OpenAcc)
      continue;
    int end = kind == StatementKind::Do ? end_of_construct(unit, i) : i;
    if (i < loop.first && end >= loop.last) end = i;  // What lies beside `loop` is judged by itself.
    if (ReadFinder(array, true).finds_read(unit, i, end)) return false;
    i = end;
  }
  return true;
}

}  // namespace cuf2cu::sema
