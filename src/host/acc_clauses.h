// The calls of the runtime for the clauses of one OpenACC directive.
#pragma once

#include "host/rewriter.h"

namespace cuf2cu::host {

/// What the data clauses of a construct, and of those around it, tell a compute region.
struct VisibleClauses {
  std::set<sema::Symbol*, std::less<>> named;
  std::set<const sema::Symbol*> optional;  ///< In `no_create`.
  std::string by_default;                  ///< `none`, `present` or nothing.
};

class ClauseWriter : public Rewriter {
 public:
  ClauseWriter(Shim& shim, sema::Scope& scope, const syntax::Statement& statement, const syntax::Directive& directive)
      : Rewriter(shim, scope, statement), directive_(directive) {}

  /// Opens the directive, with its condition and its queue.
  std::string begin();
  /// For the `wait` and data clauses.
  Lines clauses();
  /// The same where they must not be evaluated if the directive's condition is false.
  Lines guarded_clauses();
  /// The calls that wait for these queues, or for all if there are none.
  Lines waits(const std::vector<syntax::Expr>& queues);
  /// `lines`, under the `if` clause if there is one.
  Lines if_wanted(const Lines& lines);
  /// The value of a clause that has one, or nothing.
  std::string argument(std::string_view clause);
  void add_to(VisibleClauses& visible);
  /// Whether a data clause names this array or scalar, or a section of it.
  bool names(const sema::Expr& designator);

  /// Hands the runtime the data that `view` describes, unless `designator` cannot be evaluated.
  Lines clause(const std::string& name, const sema::Expr& designator, const std::string& view,
               const std::string& attachment = "");

 private:
  Lines data_clause(const std::string& name, const sema::Expr& item);
  std::vector<const sema::Expr*> variables(const syntax::Attribute& clause);
  std::string queue();

  const syntax::Directive& directive_;
};

/// A local allocatable or pointer in `declare`, which gets its copy when it is allocated.
bool follows_allocation(const sema::Symbol& variable);

}  // namespace cuf2cu::host
