// Scopes and what is declared in them. Reading a declaration only records its syntax; `resolve` works out the type,
// bounds and value when they are first needed, so host declarations that nothing here needs are never judged.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "parse/syntax.h"
#include "sema/tree.h"

namespace cuf2cu::sema {

struct Unit;

enum class ArrayForm : std::uint8_t { Scalar, Explicit, AssumedSize, AssumedShape, Deferred, AssumedRank };
enum class Intent : std::uint8_t { None, In, Out, InOut };
/// What OpenACC's `declare` says. In a procedure, any clause but `copyin` counts as `Created`.
enum class Declared : std::uint8_t { No, Created, CopiedIn, Linked };
enum class Progress : std::uint8_t { Pending, Running, Done };

/// Null where the declaration gives no bound, except that a lower bound is null only for a deferred shape.
struct Bounds {
  const Expr* lower = nullptr;
  const Expr* upper = nullptr;
};

struct Symbol {
  /// `Opaque` is a name from a module that has no summary. A `Type` may also be a generic of the same name.
  enum class Kind : std::uint8_t { Variable, Procedure, Generic, Type, Binding, Opaque };

  Kind kind = Kind::Variable;
  Location where;
  std::string name;
  Scope* scope = nullptr;

  Space space = Space::Host;
  Intent intent = Intent::None;
  Declared declared = Declared::No;
  bool in_data_region = false;  ///< A `data` construct around the statement that is being rewritten names it.
  bool lent = false;            ///< Named in `use_device`: it is the device's copy of the host variable that it hides.
  bool allocatable = false;
  bool pointer = false;
  bool target = false;
  bool contiguous = false;
  bool parameter = false;
  bool saved = false;
  bool dummy = false;
  bool value = false;
  bool optional = false;
  bool may_be_absent = false;  ///< A value that a kernel loop takes from an optional dummy of its host.
  bool is_volatile = false;
  bool external = false;
  bool intrinsic = false;
  bool storage_associated = false;  ///< In a `common` or `equivalence` statement.
  bool undeclared = false;          ///< Made by implicit typing, at its first use.
  bool in_data_statement = false;
  bool enumerator = false;
  bool nopass = false;
  std::string ignored;  ///< The letters of `ignore_tkr`.

  const syntax::TypeSpec* type_syntax = nullptr;
  const std::vector<syntax::Expr>* bounds_syntax = nullptr;
  const syntax::Expr* length_syntax = nullptr;
  const syntax::Expr* initial_syntax = nullptr;
  const syntax::Expr* selector_syntax = nullptr;
  /// The statements that hold the syntax above.
  const syntax::Statement* type_statement = nullptr;
  const syntax::Statement* bounds_statement = nullptr;
  const syntax::Statement* initial_statement = nullptr;
  Symbol* previous_enumerator = nullptr;

  // Set by `resolve`.
  Progress progress = Progress::Pending;
  ArrayForm form = ArrayForm::Scalar;
  bool rank_known = true;
  Type type;
  std::vector<Bounds> bounds;
  Shape shape;
  const Expr* initial = nullptr;   ///< Folded, where that is possible.
  const Expr* selector = nullptr;  ///< Of an associate name.
  const Expr* alias = nullptr;     ///< Stands for the name: the actual argument of a statement function.
  Symbol* cray_pointer = nullptr;  ///< Of a pointee.

  Procedure* procedure = nullptr;
  DerivedType* derived = nullptr;
  const syntax::Assignment* statement_function = nullptr;
  /// A generic's specific procedures or bindings, or the one procedure of a binding.
  std::vector<std::string> specifics;
  std::string passed_dummy;

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  [[nodiscard]] bool indirect() const { return allocatable || pointer; }
  [[nodiscard]] bool ignores(char letter) const { return ignored.find(letter) != std::string::npos; }
};

struct DerivedType {
  std::string name;
  Scope* scope = nullptr;  ///< Holds the components and bindings; its parent is where the type is defined.
  std::string parent_name;
  bool parameterised = false;
  bool has_bindings = false;

  // Set by `resolve`.
  Progress progress = Progress::Pending;
  DerivedType* parent = nullptr;
  std::vector<Symbol*> components;  ///< Its own, after one for the parent if it has one.
  bool unknown_parent = false;
};

enum class Side : std::uint8_t { Host, Device, HostAndDevice, Kernel };

/// What running device code may do, with its callees.
struct Effects {
  std::set<const Symbol*> written;
  bool communicates = false;  ///< Threads may exchange data through memory.
  bool aliases = false;       ///< It reaches data in ways that analysis cannot follow.
  bool calls_unknown = false;
  bool dispatches = false;  ///< It calls a binding of a polymorphic object.
};

struct Procedure {
  std::string name;
  Location where;
  Scope* scope = nullptr;
  const syntax::Procedure* syntax = nullptr;
  Side side = Side::Host;
  bool function = false;
  bool pure = false;
  bool elemental = false;
  bool recursive = false;
  bool separate = false;  ///< Has the `module` prefix.
  bool cooperative = false;
  bool interface_only = false;
  bool implicit_routine = false;  ///< It has a device side only because a compute region names it.
  bool implied = false;           ///< A kernel's interface that was guessed from the arguments of a launch.
  std::optional<std::string> binding_label;
  std::vector<Symbol*> dummies;
  Symbol* result = nullptr;

  // Set by `analyse_body`.
  Progress progress = Progress::Pending;
  Block body;
  std::vector<std::int64_t> launch_bounds;
  std::vector<std::int64_t> cluster_dims;

  // Set by `effects_of`.
  Progress effects_progress = Progress::Pending;
  Effects effects;

  [[nodiscard]] bool has_device_side() const { return side != Side::Host; }
  [[nodiscard]] bool has_host_side() const { return side == Side::Host || side == Side::HostAndDevice; }
  /// gfortran sees no definition that it could compare the interface with.
  [[nodiscard]] bool is_only_declared() const { return interface_only && !separate; }
  template <class Test>
  [[nodiscard]] bool has_dummy(Test test) const {
    return std::any_of(dummies.begin(), dummies.end(), [&](const Symbol* dummy) { return test(*dummy); });
  }
};

struct Scope {
  /// `Construct` is an `associate`, or one block of a `select type` or `select rank`.
  enum class Kind : std::uint8_t { File, Module, Submodule, Program, Procedure, Type, Block, Construct };

  Kind kind = Kind::File;
  std::string name;
  Scope* parent = nullptr;
  Unit* unit = nullptr;
  Procedure* procedure = nullptr;
  DerivedType* derived = nullptr;
  std::vector<Scope*> children;

  std::unordered_map<std::string, Symbol*> symbols;
  std::vector<Symbol*> ordered;
  std::vector<const syntax::Use*> uses;
  std::vector<const syntax::Data*> data;
  bool implicit_none = false;
  std::array<const syntax::TypeSpec*, 26> implicit{};
  bool private_by_default = false;
  std::unordered_map<std::string, bool> is_public;
  bool saves_all = false;
  bool has_equivalence = false;
  std::set<std::string> named_routines;  ///< By `!$acc routine(name)`.
  bool in_kernel_loop = false;
  bool lends_components = false;  ///< A `host_data` construct, with variables that stand for components.
  /// A submodule's ancestor and parent, as summaries name them.
  std::string ancestor;
  std::string host_module;
  /// For a built-in module: it has other names too, all starting with this.
  std::string open_prefix;
  bool built_in = false;
  bool exists_on_host = true;

  /// Indices into the unit's statements. `header` is -1 for a program with no `program` statement; `body` is the first
  /// statement after the specification part.
  int header = -1;
  int first = 0;
  int body = -1;
  int contains = -1;
  int last = 0;

  std::unordered_map<std::string, std::vector<Symbol*>> visible;  ///< Answers already given by `lookup`.

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool is_module() const { return is(Kind::Module) || is(Kind::Submodule); }
  [[nodiscard]] Symbol* find(const std::string& symbol_name) const {
    const auto found = symbols.find(symbol_name);
    return found == symbols.end() ? nullptr : found->second;
  }
  /// The nearest program, procedure or module, which may be this scope.
  [[nodiscard]] Scope& routine() {
    return is(Kind::Block) || is(Kind::Construct) || is(Kind::Type) ? parent->routine() : *this;
  }
  /// Whether this is a construct within `outer`.
  [[nodiscard]] bool lies_in(const Scope& outer) const {
    return parent != nullptr && (parent == &outer || parent->lies_in(outer));
  }
  [[nodiscard]] bool in_device_code() {
    const Procedure* owner = routine().procedure;
    return owner != nullptr && owner->has_device_side();
  }
};

/// Whether device procedures can reach the variable without being passed it.
inline bool is_seen_by_routines(const Symbol& variable) {
  return on_device(variable.space) || (variable.declared != Declared::No && variable.scope->is_module());
}

/// The options that change what declarations mean. A summary records those of its module.
struct Dialect {
  int real_kind = 4;
  int integer_kind = 4;
  bool managed = false;
  // A summary has no need of these.
  bool openacc = false;
  bool stdpar = false;  ///< `do concurrent` runs on the GPU.
  bool saves_locals = false;
  bool deep_copies = false;
};

/// One source file or summary.
struct Unit {
  Dialect dialect;
  std::vector<syntax::Statement> statements;
  std::vector<Scope*> scopes;  ///< For each statement; a header belongs to the scope it opens.
  /// For each statement, once it is parsed. Those that `build_scopes` parses stay, and the others are drafts.
  std::vector<std::unique_ptr<syntax::Node>> nodes;
  Scope* file_scope = nullptr;
  bool imported = false;
};

}  // namespace cuf2cu::sema
