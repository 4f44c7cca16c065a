// OpenACC's directives in host code, and `do concurrent` under `-stdpar`.
#pragma once

#include "host/acc_clauses.h"
#include "sema/acc_structure.h"

namespace cuf2cu::host {

class OpenAccRewriter {
 public:
  explicit OpenAccRewriter(Shim& shim) : shim_(shim) {}

  /// Gives the last statement that needs nothing more; that is the one before `index` if this one does. The statements
  /// of a compute region stay, as host code for when it does not run on the GPU.
  int rewrite(int index);

 private:
  struct DataRegion {
    int closing;
    VisibleClauses visible;
    std::vector<sema::Symbol*> marked;  ///< As being in a data region, by this one.
  };

  int compute(int index, const syntax::Directive& directive, const sema::Extent& extent);
  void data(int index, const syntax::Directive& directive);
  void host_data(int index, const syntax::Directive& directive);
  void declare(int index, const syntax::Directive& directive);
  void follow_allocations(int index);
  void note_entered(int index);
  void end_locals(sema::Scope& scope);
  /// Opens a directive with these lines for as long as the scope runs.
  void enclose_scope(const sema::Scope& scope, const Lines& opening);
  Lines executable(int index, const syntax::Directive& directive);
  std::optional<sema::Extent> block_of(int index);
  void leave_data_regions(int index);
  [[nodiscard]] VisibleClauses visible_clauses() const;

  Shim& shim_;
  std::vector<DataRegion> data_regions_;
  std::set<int> closings_;
  /// Locals of this procedure that may be put on the device until further notice.
  std::vector<sema::Symbol*> entered_;
  int region_end_ = -1;
};

}  // namespace cuf2cu::host
