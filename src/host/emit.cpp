#include "host/emit.h"

#include "host/copies.h"
#include "host/declarations.h"
#include "host/formats.h"
#include "host/generics.h"
#include "host/interfaces.h"
#include "host/kernel_loops.h"
#include "host/mentions.h"
#include "host/open_acc.h"
#include "host/open_mp.h"
#include "host/overrides.h"
#include "host/plain_definitions.h"
#include "host/rewriter.h"
#include "host/spellings.h"
#include "host/storage.h"
#include "sema/names.h"
#include "sema/structure.h"

namespace cuf2cu::host {
namespace {

using syntax::StatementKind;

class FileRewriter {
 public:
  explicit FileRewriter(Shim& shim)
      : shim_(shim), unit_(shim.unit), filter_(shim.program, shim.unit.dialect), open_acc_(shim) {}

  void run(int first, int last) {
    for (int i = first; i <= last; ++i) i = rewrite(i);
  }

 private:
  /// Gives the last statement that was dealt with.
  int rewrite(int index) {
    sema::Scope& scope = *unit_.scopes[index];
    const syntax::Statement& statement = unit_.statements[index];
    const bool opens =
        scope.header == index || (scope.header < 0 && scope.first == index && !scope.is(sema::Scope::Kind::File));
    if (opens && scope.procedure != nullptr && !scope.procedure->has_host_side()) return leave_stub(scope);
    if (opens) open(scope);
    if (const int last = open_acc_.rewrite(index); last >= index) return last;
    if (statement.kind == StatementKind::KernelLoop) return kernel_loop(index);
    if (sema::is_specification(statement.kind) || statement.kind == StatementKind::Subroutine ||
        statement.kind == StatementKind::Function) {
      rewrite_specification(shim_, index);
    } else if (statement.kind > StatementKind::IgnoreTkr && index >= scope.body) {
      executable(index);
    } else if (statement.kind == StatementKind::OpenMp) {
      rewrite_open_mp(shim_, index);
    } else if (statement.kind == StatementKind::Block || statement.kind == StatementKind::Associate) {
      executable(index);
    }
    mend_spellings(shim_, index);
    mend_format(shim_, index);
    return index;
  }

  /// Assignments between the directive and its first loop are the host's.
  int kernel_loop(int index) {
    int first = index + 1;
    while (unit_.statements[first].kind == StatementKind::Assignment) rewrite(first++);
    return rewrite_kernel_loop(shim_, index, first);
  }

  int leave_stub(const sema::Scope& scope) {
    if (scope.procedure->interface_only) return scope.last;
    const bool keeps_name = scope.parent->is_module();
    shim_.remove(scope.header + (keeps_name ? 1 : 0), scope.last);
    if (keeps_name) shim_.replace(scope.header, stub_of(*scope.procedure));
    return scope.last;
  }

  void open(sema::Scope& scope) {
    mend_unit_name(shim_, scope);
    if (scope.procedure != nullptr) {
      mend_interface(shim_, *scope.procedure);
      flag_plain_definition(shim_, *scope.procedure);
    }
    if (scope.derived != nullptr) match_overridden(shim_, scope);
    if (scope.is_module()) {
      add_data_routine(shim_, scope);
      add_copy_routines(shim_, scope);
    } else if (scope.procedure == nullptr || !scope.procedure->interface_only) {
      place_variables(shim_, scope);
    }
  }

  /// Where statements that must run before this one can stand: before the construct, if it continues one.
  int anchor(int index) {
    const StatementKind kind = unit_.statements[index].kind;
    if (kind == StatementKind::IfThen || kind == StatementKind::SelectCase) choices_.push_back(index);
    if ((kind == StatementKind::EndIf || kind == StatementKind::EndSelect) && !choices_.empty() &&
        (unit_.statements[choices_.back()].kind == StatementKind::IfThen) == (kind == StatementKind::EndIf)) {
      choices_.pop_back();
    }
    if (kind == StatementKind::WhereBlock || kind == StatementKind::ForallBlock) masks_.push_back(index);
    if ((kind == StatementKind::EndWhere || kind == StatementKind::EndForall) && !masks_.empty()) masks_.pop_back();
    int position = !masks_.empty() ? masks_.front()
                   : (kind == StatementKind::ElseIf || kind == StatementKind::Case) && !choices_.empty()
                       ? choices_.back()
                       : index;
    const auto binds_to_next = [&](const syntax::Statement& before) {
      return before.kind == StatementKind::OpenMp && before.folded.rfind("end", 0) != 0 &&
             (kind == StatementKind::Do || before.folded.rfind("atomic", 0) == 0);
    };
    if (position > 0 && binds_to_next(unit_.statements[position - 1])) --position;
    return position;
  }

  void executable(int index) {
    const syntax::Statement& statement = unit_.statements[index];
    const int position = anchor(index);
    // The selectors of an ASSOCIATE are outside the scope that it opens.
    sema::Scope& scope =
        statement.kind == StatementKind::Associate ? *unit_.scopes[index]->parent : *unit_.scopes[index];
    const bool concerns_device = filter_.concerns_device(scope, statement);
    if (concerns_device) {
      Context context(shim_, scope, statement.where);
      for (const std::string& call : place_module_variables(context, index, index)) shim_.prepend(position, {call});
      if (statement.kind == StatementKind::OpenMp) return rewrite_open_mp(shim_, index);
    } else if (!filter_.may_have_vendor_habit(scope, statement) && !scope.in_device_code()) {
      return;
    }
    const syntax::Node* node = shim_.program.parse(unit_, index, concerns_device);
    if (node == nullptr) return;
    Lines lines = Rewriter(shim_, scope, statement).rewrite(*node, !masks_.empty());
    if (lines.size() != 1 || lines.front() != statement.text) shim_.replace(index, std::move(lines));
  }

  Shim& shim_;
  sema::Unit& unit_;
  StatementFilter filter_;
  OpenAccRewriter open_acc_;
  std::vector<int> choices_;
  std::vector<int> masks_;
};

}  // namespace

void rewrite_host_code(Shim& shim, int first, int last) { FileRewriter(shim).run(first, last); }

}  // namespace cuf2cu::host
