// What a block of statements reads and writes, and whether the iterations of a loop touch the same array elements.
#pragma once

#include "sema/program.h"

namespace cuf2cu::sema {

/// Whether two designators start from one variable and select no different components. Subscripts do not count.
bool on_same_path(const Expr& a, const Expr& b);
/// Whether a designator is a scalar variable or a component of one, with no array on the way.
bool is_plain_scalar(const Expr& designator);

class Accesses {
 public:
  struct Access {
    const Expr* designator;
    bool written;
    bool atomic;
  };

  Accesses(Program& program, const Block& block);

  /// Without those of variables that the block itself declares.
  [[nodiscard]] const std::vector<Access>& all() const { return accesses_; }
  [[nodiscard]] bool writes(const Expr& designator) const;
  [[nodiscard]] bool reads(const Expr& designator) const;
  [[nodiscard]] bool mentions(const Symbol& variable) const;
  /// How many accesses have the variable in their first subscript.
  [[nodiscard]] std::ptrdiff_t leading_uses(const Symbol& index) const;
  /// Whether the expression may have different values at different places in the block.
  [[nodiscard]] bool varies(const Expr& expr) const;

  /// For the body of a loop over `index`, a written array that two iterations may both touch; else null. Only arrays
  /// that `counts` accepts are looked at.
  [[nodiscard]] const Expr* carried_array(const Symbol& index, const std::function<bool(const Expr&)>& counts) const;
  /// What else keeps the iterations in order, or nothing.
  [[nodiscard]] const std::string& side_effect() const { return side_effect_; }

 private:
  void add_statement(const Stmt& statement);
  void add(const Expr& expr, const std::set<const Expr*>& written, bool atomic);
  void add_call(const Expr& call, const std::set<const Expr*>& written);
  [[nodiscard]] bool keep_apart(const Expr& a, const Expr& b, const Symbol& index) const;

  Program& program_;
  std::vector<Access> accesses_;
  std::set<const Symbol*> locals_;
  std::string side_effect_;
  bool calls_ = false;
};

}  // namespace cuf2cu::sema
