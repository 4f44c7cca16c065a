#include "sema/overloads.h"

#include <algorithm>

#include "sema/messages.h"
#include "sema/resolve.h"

namespace cuf2cu::sema {
namespace {

using Kind = Expr::Kind;

constexpr int kNoMatch = -1;
/// The dummy takes data from anywhere. That loses to an exact match only if no other argument decides.
constexpr int kAnySpace = 1;

bool extends(Program& program, DerivedType* type, const DerivedType* base) {
  resolve(program, *type);
  return type == base || type->unknown_parent || (type->parent != nullptr && extends(program, type->parent, base));
}

/// What is not known is taken to fit.
bool type_fits(Program& program, const Symbol& dummy, const Type& actual) {
  const Type& wanted = dummy.type;
  if (dummy.ignores('t') || wanted.is(Category::Any) || wanted.is(Category::Unknown) || actual.is(Category::Unknown)) {
    return true;
  }
  if (dummy.optional && actual.is(Category::Any)) return true;  // null()
  if (wanted.category != actual.category) return false;
  if (!wanted.known() || !actual.known()) return true;
  if (wanted.intrinsic()) return wanted.kind == actual.kind || dummy.ignores('k');
  return wanted.polymorphic ? extends(program, actual.derived, wanted.derived) : wanted.derived == actual.derived;
}

bool same_rank(const Symbol& dummy, const Expr& actual) {
  return dummy.ignores('r') || !dummy.rank_known || !actual.rank_known || dummy.rank() == actual.rank();
}

/// Outside generics, an array or an element may start an explicit-shape or assumed-size dummy of any rank.
bool rank_fits(const Symbol& dummy, const Expr& actual) {
  const bool sequence = dummy.form == ArrayForm::Explicit || dummy.form == ArrayForm::AssumedSize;
  return same_rank(dummy, actual) ||
         (sequence && (actual.rank() > 0 || actual.is(Kind::Subscripted) || actual.type.is(Category::Character)));
}

bool takes_device_data(const Procedure& procedure, const Symbol& dummy) {
  return on_device(dummy.space) || procedure.side == Side::Kernel;
}

/// The distances of Table 2 in NVIDIA's guide: the lowest wins.
int space_distance(const Analyser& analyser, const Procedure& procedure, const Symbol& dummy, const Expr& actual) {
  if (dummy.ignores('d') || dummy.type.is(Category::Any) || dummy.value || !dummy.is(Symbol::Kind::Variable) ||
      (actual.is(Kind::Intrinsic) && actual.text == "null")) {
    return kAnySpace;
  }
  const Space space = space_of(actual);
  const bool wants_managed = dummy.space == Space::Managed && !dummy.ignores('m');
  const bool wants_device = takes_device_data(procedure, dummy);
  if (space == Space::Managed) return wants_managed ? 0 : wants_device ? 2 : 3;
  // OpenACC code passes a device address to routines that know nothing of the attribute.
  if (!wants_device && root_symbol(actual) != nullptr && root_symbol(actual)->lent) return 3;
  if (device_only(space)) return wants_device && (!wants_managed || procedure.side == Side::Kernel) ? 0 : kNoMatch;
  // NVIDIA's own examples call cuBLAS by the host's names inside a data construct, and mean the device's copies.
  const Symbol* root = root_symbol(actual);
  const bool in_data_region = root != nullptr && root->in_data_region;
  if (!wants_device) return in_data_region ? 3 : 0;
  if (passes_device_copy(procedure, dummy, actual)) return in_data_region ? 2 : 4;
  // What only gfortran knows is on the host, unless it is a part of something that analysis lost track of.
  if (actual.is(Kind::Opaque)) return 4;
  // An expression of such arrays is worked out into a temporary of the dummy's kind.
  const auto is_device_array = [](const Expr& part) { return part.rank() > 0 && on_device(space_of(part)); };
  if (actual.rank() > 0 && !is_designator(actual) && procedure.side != Side::Kernel &&
      contains(actual, is_device_array))
    return 2;
  // OpenACC code aims a plain pointer at what acc_malloc gave, and lends it to a library as a work buffer.
  const bool aimed = root != nullptr && (root->pointer || root->cray_pointer != nullptr);
  if (aimed && dummy.ignores('t') && analyser.program().modules.count("intrinsic openacc") != 0) return 3;
  // What arrives as a dummy or a pointer may well be managed: under -gpu=managed, and where NVIDIA's compiler sees no
  // interface.
  const bool unchecked = wants_managed && !procedure.interface_only && procedure.scope->parent->is(Scope::Kind::File);
  return (analyser.dialect().managed || unchecked) && root != nullptr && (root->dummy || root->pointer) ? 2 : kNoMatch;
}

std::optional<std::vector<const Expr*>> actuals_of(const Candidate& candidate, std::string& problem) {
  std::vector<std::string> names;
  for (const Symbol* dummy : candidate.procedure->dummies) names.push_back(dummy->name);
  auto actuals = order_arguments(names, candidate.arguments, problem);
  for (std::size_t i = 0; actuals && i < names.size(); ++i) {
    if ((*actuals)[i] != nullptr || candidate.procedure->dummies[i]->optional) continue;
    problem = fmt::format("argument '{}' is missing", names[i]);
    return std::nullopt;
  }
  return actuals;
}

/// Lower is better; nothing when the candidate does not fit.
std::optional<std::vector<int>> score(Analyser& analyser, const Candidate& candidate) {
  Procedure& procedure = *candidate.procedure;
  resolve(analyser.program(), procedure);
  std::string problem;
  const auto actuals = actuals_of(candidate, problem);
  if (!actuals) return std::nullopt;
  const bool this_side = analyser.on_host() ? procedure.side != Side::Device : procedure.has_device_side();
  std::vector<int> ranking{this_side ? 0 : 1, 0, procedure.elemental ? 1 : 0};
  std::vector<int> tie_breaks;
  for (std::size_t i = 0; i < actuals->size(); ++i) {
    const Symbol& dummy = *procedure.dummies[i];
    const Expr* actual = (*actuals)[i];
    if (actual == nullptr) continue;
    if (!type_fits(analyser.program(), dummy, actual->type)) return std::nullopt;
    if (!procedure.elemental && !(candidate.by_sequence ? rank_fits : same_rank)(dummy, *actual)) return std::nullopt;
    const int distance = analyser.on_host() ? space_distance(analyser, procedure, dummy, *actual) : 0;
    // A specific that wants its data elsewhere is chosen only if none fits, so that the error can say what is wrong.
    if (distance == kNoMatch) ++ranking[1];
    ranking.push_back(distance == kAnySpace ? 0 : distance);
    tie_breaks.push_back(distance);
  }
  ranking.insert(ranking.end(), tie_breaks.begin(), tie_breaks.end());
  return ranking;
}

class CallChecker {
 public:
  CallChecker(Analyser& analyser, Procedure& procedure, Location where)
      : analyser_(analyser),
        program_(analyser.program()),
        procedure_(procedure),
        where_(where),
        strict_(!analyser.on_host() || procedure.side == Side::Kernel || escapes_gfortran(procedure)) {}

  void check_side(bool launch) {
    const bool kernel = procedure_.side == Side::Kernel;
    if (launch && !analyser_.on_host()) {
      report(msg::kUnsupported, where_, "launching a kernel from device code");
    } else if (launch != kernel) {
      report(launch ? msg::kNotAKernel : msg::kMissingChevrons, where_, procedure_.name);
    } else if (!kernel && analyser_.on_host() && !procedure_.has_host_side() && !analyser_.scope().in_device_code()) {
      report(msg::kDeviceCallOnHost, where_, procedure_.name);
    } else if (!analyser_.on_host() && !procedure_.has_device_side()) {
      report(msg::kHostCallInDeviceCode, where_, procedure_.name);
    }
  }

  const Expr& check(const Symbol& dummy, const Expr& actual) {
    if (analyser_.on_host() && procedure_.side != Side::Device) check_space(dummy, actual);
    if (!strict_ || actual.is(Kind::Opaque) || actual.is(Kind::Procedure)) return actual;
    if (!type_fits(program_, dummy, actual.type)) {
      report(msg::kArgumentType, actual.where, dummy.name, procedure_.name, spelling(dummy.type),
             spelling(actual.type));
    } else if (!procedure_.elemental && !rank_fits(dummy, actual)) {
      report(msg::kArgumentRank, actual.where, dummy.name, procedure_.name, rank_words(dummy.rank()),
             rank_words(actual.rank()));
    } else if ((dummy.intent == Intent::Out || dummy.intent == Intent::InOut) && !is_designator(actual)) {
      report(msg::kArgumentNeeds, actual.where, dummy.name, procedure_.name, "a variable");
    } else if (dummy.indirect() && !indirect_like(dummy, actual)) {
      report(msg::kArgumentNeeds, actual.where, dummy.name, procedure_.name,
             dummy.pointer ? "a pointer" : "an allocatable variable");
    } else if (dummy.form == ArrayForm::AssumedShape && whole_symbol(actual) != nullptr &&
               whole_symbol(actual)->form == ArrayForm::AssumedSize) {
      report(msg::kArgumentNeeds, actual.where, dummy.name, procedure_.name, "an array whose last extent is known");
    }
    return actual;
  }

  template <class... Facts>
  void report(const Message& message, Location where, const Facts&... facts) {
    program_.diagnostics.report(message, where, facts...).note(msg::kDeclaredHere, procedure_.where, procedure_.name);
  }

  [[nodiscard]] bool strict() const { return strict_; }

 private:
  static std::string rank_words(int rank) { return rank == 0 ? "a scalar" : fmt::format("an array of rank {}", rank); }

  static bool indirect_like(const Symbol& dummy, const Expr& actual) {
    const Symbol* symbol = whole_symbol(actual);
    return symbol != nullptr && (dummy.pointer ? symbol->pointer : symbol->allocatable);
  }

  void check_space(const Symbol& dummy, const Expr& actual) {
    if (space_distance(analyser_, procedure_, dummy, actual) != kNoMatch) return;
    const Symbol* symbol = last_symbol(actual);
    const std::string what = symbol != nullptr ? "'" + symbol->name + "'" : "this value";
    if (device_only(space_of(actual))) {
      report(msg::kDeviceDataToHostDummy, actual.where, what, dummy.name, procedure_.name, spelling(dummy.space));
    } else if (procedure_.side == Side::Kernel && actual.rank() == 0 && dummy.rank() == 0) {
      report(msg::kHostScalarToKernel, actual.where, what, dummy.name, procedure_.name);
    } else {
      report(msg::kHostDataToDeviceDummy, actual.where, what, dummy.name, procedure_.name);
    }
  }

  Analyser& analyser_;
  Program& program_;
  Procedure& procedure_;
  Location where_;
  bool strict_;
};

}  // namespace

std::optional<std::vector<const Expr*>> order_arguments(const std::vector<std::string>& names,
                                                        const Arguments& arguments, std::string& problem) {
  std::vector<const Expr*> ordered(names.size());
  std::size_t next = 0;
  for (const Argument& argument : arguments) {
    while (next < names.size() && ordered[next] != nullptr) ++next;
    const std::size_t place =
        argument.keyword.empty() ? next : std::find(names.begin(), names.end(), argument.keyword) - names.begin();
    if (place < names.size() && ordered[place] == nullptr) {
      ordered[place] = argument.value;
      continue;
    }
    problem = argument.keyword.empty() ? fmt::format("it takes at most {} arguments", names.size())
              : place < names.size()   ? fmt::format("argument '{}' is given twice", argument.keyword)
                                       : fmt::format("it has no argument '{}'", argument.keyword);
    return std::nullopt;
  }
  return ordered;
}

Choice choose(Analyser& analyser, const std::vector<Candidate>& candidates, bool function) {
  Choice choice;
  std::vector<int> lowest;
  for (const Candidate& candidate : candidates) {
    if (candidate.procedure->function != function) continue;
    const auto ranking = score(analyser, candidate);
    if (!ranking) continue;
    if (choice.best == nullptr || *ranking < lowest) {
      choice = {&candidate, false, (*ranking)[1] > 0};
      lowest = *ranking;
    } else if (*ranking == lowest && candidate.procedure != choice.best->procedure) {
      choice.ambiguous = true;
    }
  }
  return choice;
}

Expr& make_call(Analyser& analyser, const Candidate& candidate, Location where, bool launch) {
  Program& program = analyser.program();
  Procedure& procedure = *candidate.procedure;
  resolve(program, procedure);
  CallChecker checker(analyser, procedure, where);
  checker.check_side(launch);
  std::string problem;
  const auto actuals = actuals_of(candidate, problem);
  if (!actuals) {
    if (checker.strict()) checker.report(msg::kBadCall, where, procedure.name, problem);
    Expr& call = analyser.opaque(where);
    call.text = procedure.name;
    for (const Argument& argument : candidate.arguments) call.items.push_back(argument.value);
    return call;
  }
  Expr& call = program.new_expr(Kind::Call, procedure.function ? procedure.result->type : Type{}, where);
  call.procedure = &procedure;
  call.symbol = candidate.named_by;
  for (std::size_t i = 0; i < actuals->size(); ++i) {
    const Expr* actual = (*actuals)[i];
    call.items.push_back(actual != nullptr ? &checker.check(*procedure.dummies[i], *actual) : &program.absent());
  }
  if (procedure.elemental) {
    analyser.conform(call, call.items);
  } else if (procedure.function) {
    call.shape = procedure.result->shape;
  }
  return call;
}

bool passes_device_copy(const Procedure& procedure, const Symbol& dummy, const Expr& actual) {
  const Symbol* root = root_symbol(actual);
  return root != nullptr && (root->in_data_region || root->declared != Declared::No) && !on_device(space_of(actual)) &&
         takes_device_data(procedure, dummy) && !dummy.value && !dummy.indirect() && !dummy.ignores('d');
}

bool has_device_dummy(Program& program, Procedure& procedure) {
  return std::any_of(procedure.dummies.begin(), procedure.dummies.end(), [&](Symbol* dummy) {
    if (dummy->allocatable && dummy->scope->unit->dialect.managed) resolve(program, *dummy);
    return on_device(dummy->space);
  });
}

bool escapes_gfortran(const Procedure& procedure) {
  return procedure.is_only_declared() &&
         procedure.has_dummy([](const Symbol& dummy) { return !dummy.ignored.empty(); });
}

bool distinct_to_gfortran(Program& program, Procedure& a, Procedure& b) {
  resolve(program, a);
  resolve(program, b);
  const auto required = [](const Procedure& procedure) {
    return static_cast<std::size_t>(std::count_if(procedure.dummies.begin(), procedure.dummies.end(),
                                                  [](const Symbol* d) { return !d->optional; }));
  };
  if (required(a) > b.dummies.size() || required(b) > a.dummies.size()) return true;
  for (std::size_t i = 0; i < std::min(a.dummies.size(), b.dummies.size()); ++i) {
    const Symbol& x = *a.dummies[i];
    const Symbol& y = *b.dummies[i];
    if (!type_fits(program, x, y.type) || !same_rank(x, program.variable(*b.dummies[i]))) return true;
  }
  return false;
}

}  // namespace cuf2cu::sema
