#include "sema/common_writes.h"

#include <algorithm>

#include "sema/dependences.h"
#include "sema/effects.h"

namespace cuf2cu::sema {
namespace {

using Kind = Expr::Kind;

/// Works out which variables may differ between the iterations.
class IterationTracer {
 public:
  IterationTracer(Program& program, const Symbol& index) : program_(program), differing_{&index} {}

  std::vector<CommonWrite> run(const Block& body) {
    for (std::size_t known = 0; known != differing_.size();) {
      known = differing_.size();
      writes_.clear();
      trace(body, false);
    }
    for (CommonWrite& write : writes_) write.certain &= !jumps_;
    return std::move(writes_);
  }

 private:
  [[nodiscard]] bool differs(const Expr& expr) const {
    return !is_pure(program_, expr) || contains(expr, [&](const Expr& part) {
      return part.is(Kind::Variable) && differing_.count(part.symbol) != 0;
    });
  }

  [[nodiscard]] bool place_differs(const Expr& designator) const {
    if (designator.is(Kind::Variable))
      return designator.symbol->selector != nullptr || aimed_.count(designator.symbol) != 0;
    // Sections that start alike overlap.
    const auto moves = [&](const Expr* subscript) {
      return differs(subscript->is(Kind::Range) ? subscript->item(0) : *subscript);
    };
    return place_differs(designator.item(0)) ||
           std::any_of(designator.items.begin() + 1, designator.items.end(), moves);
  }

  void note(const Expr& target, bool certain, bool updates, bool differs) {
    if (!is_plain_scalar(target) && !place_differs(target))
      writes_.push_back({&target, certain, updates, updates || differs});
  }

  void note_writes(const Stmt& statement, bool steered) {
    if (statement.kind == Stmt::Kind::Assign) {
      const Expr& target = *statement.exprs[0];
      const auto is_target = [&](const Expr& part) { return same_expression(part, target); };
      note(target, !steered, contains(*statement.exprs[1], is_target), differs(*statement.exprs[1]));
    } else if (statement.kind == Stmt::Kind::Call && statement.exprs[0]->is(Kind::Call)) {
      const Expr& call = *statement.exprs[0];
      for (std::size_t i = 0; i < call.items.size(); ++i) {
        if (call.procedure->dummies[i]->intent == Intent::Out && is_designator(call.item(i)))
          note(call.item(i), false, false, true);
      }
    }
  }

  void trace(const Block& block, bool steered) {
    for (const Stmt& statement : block) {
      // The iterations' inner loops meet if they start alike, and nearly all of them run.
      const bool counts = statement.kind == Stmt::Kind::CountedLoop;
      bool varies = statement.kind == Stmt::Kind::Atomic || (counts && differs(*statement.exprs[1]));
      if (!counts)
        for_each_expression(statement, [&](const Expr& expr) { varies = varies || steered || differs(expr); });
      if (varies)
        for_each_write(program_, statement, [&](const Expr& target) { differing_.insert(root_symbol(target)); });
      if (statement.kind == Stmt::Kind::PointerAssign) aimed_.insert(root_symbol(*statement.exprs[0]));
      if (statement.kind == Stmt::Kind::Scoped || statement.kind == Stmt::Kind::Forall) {
        for (const Symbol* local : statement.scope->ordered) {
          if (varies || local->selector != nullptr) differing_.insert(local);
        }
      }
      jumps_ |= statement.kind == Stmt::Kind::Goto || statement.kind == Stmt::Kind::Cycle ||
                statement.kind == Stmt::Kind::Exit;
      note_writes(statement, steered);
      const bool steers = varies && !counts && statement.kind != Stmt::Kind::Scoped;
      for (const Branch& branch : statement.branches) trace(branch.body, steered || steers);
    }
  }

  Program& program_;
  std::set<const Symbol*> differing_;
  std::set<const Symbol*> aimed_;
  std::vector<CommonWrite> writes_;
  bool jumps_ = false;
};

}  // namespace

std::vector<CommonWrite> common_writes(Program& program, const Block& body, const Symbol& index) {
  return IterationTracer(program, index).run(body);
}

}  // namespace cuf2cu::sema
