#include "device/kernels.h"

#include <algorithm>

#include "device/function.h"
#include "device/identifiers.h"
#include "sema/constants.h"
#include "sema/effects.h"
#include "sema/intrinsics.h"
#include "sema/link_names.h"

namespace cuf2cu::device {
namespace {

using sema::Expr;
using sema::Stmt;

/// A loop body with more nodes than this is compiled once, and not overlapped with its next iterations.
constexpr int kLightBody = 160;

int weight_of(const sema::Procedure& kernel) {
  int weight = 0;
  sema::for_each_statement(kernel.body, [&](const Stmt& statement) {
    const bool straight = statement.kind == Stmt::Kind::Assign || statement.kind == Stmt::Kind::If ||
                          statement.kind == Stmt::Kind::Continue || statement.kind == Stmt::Kind::Cycle;
    if (!straight) weight += kLightBody;
    sema::for_each_expression(statement, [&](const Expr& expr) {
      sema::contains(expr, [&](const Expr& part) {
        const bool loops = part.is(Expr::Kind::Call) || (part.is(Expr::Kind::Intrinsic) &&
                                                         part.intrinsic->has(sema::kReduction | sema::kCommunicates));
        weight += loops ? kLightBody : 1;
        return false;
      });
    });
  });
  return weight;
}

/// Whether a loop body is straight-line arithmetic on shared memory, and neither tiny nor long.
bool works_on_tile(const sema::Block& body) {
  constexpr int kTinyBody = 24;
  constexpr std::int64_t kSmallArray = 4;
  int nodes = 0;
  bool shared = false;
  const auto rules_out = [&](const Expr& part) {
    ++nodes;
    const bool variable = part.is(Expr::Kind::Variable);
    shared |= variable && part.symbol->space == sema::Space::Shared;
    const std::int64_t elements = variable ? 1 : sema::element_count(part.shape);
    return part.is(Expr::Kind::Call) || elements == sema::kUnknown || elements > kSmallArray;
  };
  const bool straight = std::all_of(body.begin(), body.end(), [&](const Stmt& statement) {
    return statement.kind == Stmt::Kind::Assign && !sema::contains(*statement.exprs[0], rules_out) &&
           !sema::contains(*statement.exprs[1], rules_out);
  });
  return straight && shared && nodes > kTinyBody && nodes <= kLightBody;
}

/// nvcc judges a body's length before it has folded Fortran's subscripts, and so unrolls a loop over a tile too little
/// to use wide loads and to overlap the iterations.
void unroll_tile_loops(sema::Program& program, sema::Block& block) {
  constexpr int kTimes = 8;
  constexpr std::int64_t kLongLoop = 64;
  for (Stmt& statement : block) {
    for (sema::Branch& branch : statement.branches) unroll_tile_loops(program, branch.body);
    if (statement.kind != Stmt::Kind::CountedLoop || statement.unroll >= 0) continue;
    const auto first = sema::constant_integer(program, *statement.exprs[1]);
    const auto last = sema::constant_integer(program, *statement.exprs[2]);
    if (first && last && sema::trip_count(*first, *last, 1) >= kLongLoop &&
        works_on_tile(statement.branches.front().body))
      statement.unroll = kTimes;
  }
}

void gather_needs(File& file, const sema::Procedure& procedure, Needs& all) {
  const Needs& own = file.needs[&procedure];
  all.stops |= own.stops;
  all.prints |= own.prints;
  for (sema::Symbol* data : own.module_data) {
    if (std::find(all.module_data.begin(), all.module_data.end(), data) == all.module_data.end())
      all.module_data.push_back(data);
  }
  for (sema::Procedure* callee : own.callees) {
    if (std::find(all.callees.begin(), all.callees.end(), callee) != all.callees.end()) continue;
    all.callees.push_back(callee);
    gather_needs(file, *callee, all);
  }
}

const char* access(bool written) { return written ? "cuf::kWrites" : "cuf::kReads"; }

}  // namespace

KernelEmitter::KernelEmitter(File& file, sema::Procedure& kernel, const sema::ParallelLoop* loop)
    : file_(file),
      kernel_(kernel),
      loop_(loop),
      name_(loop != nullptr ? loop->launcher.substr(4) : identifier(kernel.name)) {}

KernelEmitter::Passing KernelEmitter::passing_of(const sema::Symbol& dummy) const {
  if (dummy.value) return Passing::Value;
  if (dummy.rank() == 0 || kernel_.interface_only) return Passing::Address;
  if (dummy.indirect()) return Passing::Descriptor;
  if (dummy.form == sema::ArrayForm::AssumedShape) return Passing::Shaped;
  return dummy.rank() > 1 && !is_flat(dummy) ? Passing::Sequence : Passing::Address;
}

// `__restrict__` lets nvcc keep a value in a register across a barrier. Where threads may communicate, only data that
// nothing writes gets it.
void KernelEmitter::plan_arguments(const std::vector<std::string>& names) {
  const sema::Effects& effects = sema::effects_of(file_.program, kernel_);
  bool shaped = false;
  bool restricts = false;
  for (sema::Symbol* dummy : kernel_.dummies) {
    const Passing passing = passing_of(*dummy);
    const bool written = sema::may_write(file_.program, kernel_, *dummy);
    const bool restricted =
        !effects.aliases && !(effects.communicates && written) && !dummy->is_volatile && !dummy->indirect();
    arguments_.push_back({dummy, names[arguments_.size()], passing, written, restricted});
    shaped |= passing == Passing::Shaped || passing == Passing::Sequence;
    restricts |= restricted && passing != Passing::Value;
  }
  Needs needs;
  gather_needs(file_, kernel_, needs);
  const auto in_memory = std::count_if(arguments_.begin(), arguments_.end(),
                                       [](const Argument& a) { return a.passing != Passing::Value; });
  const bool could_overlap = in_memory > 1 || !needs.module_data.empty() || !needs.callees.empty();
  two_variants_ = !kernel_.interface_only && (loop_ != nullptr || shaped || (restricts && could_overlap));
}

std::vector<std::pair<std::string, std::string>> KernelEmitter::bound_parameters() const {
  std::vector<std::pair<std::string, std::string>> list;
  for (std::size_t d = 0; d < index_names_.size(); ++d) {
    const auto& level = loop_->levels[d];
    if (!level.first) list.emplace_back(file_.type_name(level.index->type), index_names_[d] + "First");
    if (!level.step) list.emplace_back(file_.type_name(level.index->type), index_names_[d] + "Step");
  }
  return list;
}

std::vector<Code> KernelEmitter::entry_parameters(bool fast) const {
  std::vector<Code> list;
  if (loop_ != nullptr) list.emplace_back(name_ + "Loop Loop");
  for (const auto& [type, name] : bound_parameters()) list.emplace_back(type + " " + name);
  for (const Argument& argument : arguments_) {
    const sema::Symbol& dummy = *argument.dummy;
    const std::string type = file_.type_name(dummy.type);
    if (argument.passing == Passing::Descriptor) {
      list.emplace_back(file_.declaration(dummy, argument.name));
    } else if (argument.passing == Passing::Value) {
      list.emplace_back(value_type(dummy) + " " + argument.name);
    } else {
      list.emplace_back(
          fmt::format("{}* {}{}", type, fast && argument.restricted ? "__restrict__ " : "", argument.name));
    }
    if (argument.passing == Passing::Shaped)
      list.emplace_back(fmt::format("cuf::Shape<{}> {}Shape", dummy.rank(), argument.name));
  }
  return list;
}

std::string KernelEmitter::value_type(const sema::Symbol& dummy) const {
  const std::string type = file_.type_name(dummy.type);
  return dummy.rank() == 0 ? type : fmt::format("cuf::Fixed<{}, {}>", type, sema::element_count(dummy.shape));
}

std::vector<Code> KernelEmitter::body_arguments(bool fast) const {
  std::vector<Code> list;
  if (loop_ != nullptr) list.emplace_back("Loop");
  for (const auto& bound : bound_parameters()) list.emplace_back(bound.second);
  for (const Argument& argument : arguments_) {
    const sema::Symbol& dummy = *argument.dummy;
    if (argument.passing == Passing::Shaped) {
      const auto is_deferred = [](const sema::Bounds& bounds) { return bounds.lower == nullptr; };
      const bool takes_bounds = loop_ != nullptr && std::any_of(dummy.bounds.begin(), dummy.bounds.end(), is_deferred);
      const char* dense = takes_bounds ? "cuf::dense_with_bounds" : "cuf::dense";
      list.push_back(call(fast ? dense : "cuf::strided", {argument.name, argument.name + "Shape"}));
    } else if (argument.passing == Passing::Sequence) {
      list.push_back(call(fast ? "cuf::narrow" : "cuf::wide", {argument.name}));
    } else if (dummy.indirect()) {
      list.emplace_back((dummy.optional ? "&" : "") + argument.name);
    } else {
      list.emplace_back((argument.passing == Passing::Address && dummy.rank() == 0 && !dummy.optional ? "*" : "") +
                        argument.name);
    }
  }
  return list;
}

void KernelEmitter::entry(Writer& out, const std::string& name, bool fast) const {
  std::string attributes;
  if (loop_ != nullptr) attributes = fmt::format("__launch_bounds__({}Loop::kMaxThreads) ", name_);
  if (!kernel_.launch_bounds.empty())
    attributes = fmt::format("__launch_bounds__({}) ", fmt::join(kernel_.launch_bounds, ", "));
  if (!kernel_.cluster_dims.empty())
    attributes += fmt::format("__cluster_dims__({}) ", fmt::join(kernel_.cluster_dims, ", "));
  out.line("");
  out.at(kernel_.where);
  const auto body = out.block("{}__global__ void {}{}({})", name == kernel_.binding_label ? "extern \"C\" " : "static ",
                              attributes, name, joined(entry_parameters(fast)));
  out.line("{}Body{}({});", name_,
           loop_ == nullptr ? ""
           : fast           ? "<int>"
                            : "<cuf::int64>",
           joined(body_arguments(fast)));
}

std::string KernelEmitter::mapping() const {
  if (loop_->teams) return "kTeams";
  return loop_->explicit_shape                                     ? "kExplicit"
         : weight_of(kernel_) > kLightBody || has_private_arrays() ? "kHeavy"
                                                                   : "kLight";
}

bool KernelEmitter::has_private_arrays() const {
  return std::any_of(loop_->captures.begin(), loop_->captures.end(),
                     [](const auto& capture) { return capture.per_thread; });
}

std::string KernelEmitter::general_name() const {
  return kernel_.binding_label.value_or(two_variants_ ? name_ + "General" : name_);
}

std::string KernelEmitter::fast_name() const {
  return !two_variants_ ? general_name() : name_ == general_name() ? name_ + "Fast" : name_;
}

void KernelEmitter::emit_device_side() {
  FunctionEmitter function(file_, kernel_);
  std::vector<Code> parameters = function.parameters();
  std::vector<std::string> names;
  for (const sema::Symbol* dummy : kernel_.dummies) {
    const std::string& name = function.name(*dummy);
    if (passing_of(*dummy) == Passing::Sequence) {
      parameters[names.size()] = fmt::format("cuf::Sequence<{}> {}Data", file_.type_name(dummy->type), name);
    }
    names.push_back(name);
  }
  Writer out;
  if (kernel_.interface_only) {
    plan_arguments(names);
    out.line("extern \"C\" __global__ void {}({});", general_name(), joined(entry_parameters(false)));
    return file_.add_prototype(*kernel_.scope, out);
  }
  unroll_tile_loops(file_.program, kernel_.body);
  const Writer statements = loop_ != nullptr ? function.loop_body(*loop_) : function.body();
  if (loop_ != nullptr) {
    file_.include("loop.h");
    for (const auto& level : loop_->levels) index_names_.push_back(function.name(*level.index));
    std::vector<Code> leading{fmt::format("const {}Loop& Loop", name_)};
    for (const auto& [type, name] : bound_parameters()) leading.emplace_back(type + " " + name);
    parameters.insert(parameters.begin(), leading.begin(), leading.end());
    out.line("typedef cuf::Loop<{}, cuf::{}, {}> {}Loop;", loop_->levels.size(), mapping(), loop_->reductions.size(),
             name_);
    out.line("");
    out.line("template <class Index>");
  } else {
    out.comments(leading_comments(kernel_));
  }
  plan_arguments(names);
  {
    out.at(kernel_.where);
    const auto body = out.block("static CUF_DEVICE void {}Body({})", name_, joined(parameters));
    out.append(statements);
  }
  entry(out, fast_name(), two_variants_ || !kernel_.binding_label);
  if (two_variants_) entry(out, general_name(), false);
  file_.add_definition(*kernel_.scope, out);
}

void KernelEmitter::add_value(Writer& out, const Argument& argument) const {
  const sema::Symbol& dummy = *argument.dummy;
  if (!dummy.may_be_absent && !(dummy.type.is(sema::Category::Complex) && dummy.rank() == 0))
    return out.line("Call.value(*{});", argument.name);
  // The host aligns a complex number less strictly than the device does.
  const std::string type = value_type(dummy);
  out.line("const {0} {1}Value = {2};", type, argument.name,
           dummy.may_be_absent ? fmt::format("{1} != nullptr ? {0}(*{1}) : {0}()", type, argument.name)
                               : "*" + argument.name);
  out.line("Call.value({}Value);", argument.name);
}

void KernelEmitter::add_arguments(Writer& out) const {
  for (const auto& bound : bound_parameters()) out.line("Call.value({});", bound.second);
  for (const Argument& argument : arguments_) {
    const bool snapshot = loop_ != nullptr && loop_->from_arrays && !argument.written;
    switch (argument.passing) {
      case Passing::Value: add_value(out, argument); break;
      case Passing::Address: out.line("Call.sequence(*{}, {});", argument.name, access(argument.written)); break;
      case Passing::Sequence:
        out.line("Call.narrow_sequence(*{}, {}, sizeof({}));", argument.name, access(argument.written),
                 file_.type_name(argument.dummy->type));
        break;
      case Passing::Descriptor: out.line("Call.descriptor(*{}, {});", argument.name, access(argument.written)); break;
      case Passing::Shaped:
        // A loop may name an array that it never reaches, and old code passes one to a dummy that needs no shape.
        if (loop_ == nullptr && !argument.dummy->optional)
          out.line("Call.require(*{}, {});", argument.name, quoted(argument.dummy->name));
        if (snapshot) out.line("Call.snapshot(*{});", argument.name);
        if (!snapshot) out.line("Call.shaped(*{}, {});", argument.name, access(argument.written));
        break;
    }
  }
}

void KernelEmitter::add_needs(Writer& out) const {
  Needs needs;
  gather_needs(file_, kernel_, needs);
  const sema::Effects& effects = sema::effects_of(file_.program, kernel_);
  const bool elsewhere = std::any_of(needs.callees.begin(), needs.callees.end(),
                                     [](const sema::Procedure* p) { return p->interface_only; });
  if (elsewhere) out.line("Call.uses_everything();");
  for (sema::Symbol* data : needs.module_data) {
    const bool written = data->space != sema::Space::Constant && (effects.aliases || effects.written.count(data) != 0);
    out.line("Call.uses({}Mirror, {});", file_.module_variable(*data), access(written));
  }
  if (needs.stops) out.line("Call.uses(StopChannelMirror);");
  if (needs.prints || elsewhere || kernel_.interface_only) out.line("Call.prints();");
  if (kernel_.cooperative) out.line("Call.cooperative();");
}

void KernelEmitter::count_trips(Writer& out) const {
  std::vector<Code> trips(loop_->levels.size());
  if (!loop_->from_arrays) {
    for (std::size_t d = 0; d < trips.size(); ++d) {
      trips[d] = fmt::format("cuf::loop_trips(Bounds + {}, Launch->site)", 3 * d);
      const auto& level = loop_->levels[d];
      const std::string type = file_.type_name(level.index->type);
      if (!level.first) out.line("const {0} {1}First = {0}(Bounds[{2}]);", type, index_names_[d], 3 * d);
      if (!level.step) out.line("const {0} {1}Step = {0}(Bounds[{2}]);", type, index_names_[d], 3 * d + 2);
    }
    return out.line("const cuf::index_t Trips[] = {{{}}};", joined(trips));
  }
  out.line("cuf::index_t Trips[] = {{{}}};", joined(std::vector<Code>(trips.size(), Code::number(-1))));
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    const std::vector<int>& levels = loop_->captures[i].levels;
    if (!levels.empty())
      out.line("cuf::match_extents(Trips, *{}, {{{}}}, Launch->site);", arguments_[i].name, fmt::join(levels, ", "));
  }
}

void KernelEmitter::form_teams(Writer& out, const sema::Teams& teams) const {
  const std::string trips = teams.trips == sema::Teams::Trips::Counted
                                ? fmt::format("cuf::loop_trips(Bounds + {}, Launch->site)", 3 * loop_->levels.size())
                            : teams.trips == sema::Teams::Trips::Listed ? "cuf::kListedTrips"
                                                                        : "cuf::kUnknownTrips";
  out.line("Call.form_teams({}, cuf::{});", trips, teams.along_memory ? "kAlongMemory" : "kAcrossMemory");
}

void KernelEmitter::make_private_arrays(Writer& out) const {
  std::vector<Code> names;
  std::vector<Code> models;
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (!loop_->captures[i].per_thread) continue;
    names.emplace_back(arguments_[i].name);
    models.emplace_back(fmt::format("{{{}, {}}}", names.back(), loop_->captures[i].per_team));
  }
  out.line("const cuf::PrivateArrays Private(*Launch, {{{}}}, Call.plan());", joined(models));
  for (std::size_t i = 0; i < names.size(); ++i) out.line("{} = &Private[{}];", names[i], i);
  out.line("Call.limit_threads(Private.threads());");
}

void KernelEmitter::launch_loop(Writer& out) const {
  count_trips(out);
  out.line("cuf::LoopCall<{}> Call(*Launch, {}Kernel, Trips);", qualified(name_ + "Loop"), name_);
  if (loop_->teams) form_teams(out, *loop_->teams);
  if (has_private_arrays()) make_private_arrays(out);
  add_arguments(out);
  add_needs(out);
  std::string result;
  for (std::size_t i = 0; i < loop_->reductions.size(); ++i) {
    const auto& reduction = loop_->reductions[i];
    if (reduction.variable == nullptr) {
      const std::string type = reduced_type(file_, reduction);
      out.line("{} Result = {};", type, empty_result(reduction));
      result = type.rfind("cuf::Located", 0) == 0 ? "Result.position" : "Result";
      out.line("Call.reduce_to_host(&Result);");
    } else if (sema::on_device(sema::space_of(*reduction.variable))) {
      out.line("Call.reduce_to_device(*Reduced{}, {});", i, quoted(reduction.local->name));
    } else if (loop_->mapped) {
      out.line("Call.reduce_to_either(Reduced{0}, *Reduced{0}Copy);", i);
    } else {
      out.line("Call.reduce_to_host(Reduced{});", i);
    }
  }
  out.line("Call.run();");
  if (!result.empty()) out.line("return {};", result);
}

std::string KernelEmitter::empty_result(const sema::ParallelLoop::Reduction& reduction) const {
  const sema::Type& type = reduction.local->type;
  std::string most =
      type.is(sema::Category::Real)
          ? (type.kind == 4 ? "3.40282347e+38f" : "1.7976931348623157e+308")
          : Code::number(static_cast<std::int64_t>(~std::uint64_t{0} >> (65U - 8U * std::min(type.kind, 8)))).text;
  switch (reduction.reducer) {
    case sema::Reducer::Min: return most;
    case sema::Reducer::Max: return "-" + most + (type.is(sema::Category::Real) ? "" : " - 1");
    case sema::Reducer::Product: return type.is(sema::Category::Complex) ? "{1, 0}" : "1";
    case sema::Reducer::And: return type.is(sema::Category::Logical) ? "1" : "-1";
    default: return "{}";
  }
}

void KernelEmitter::emit_launcher() {
  const std::string record = loop_ != nullptr ? name_ + "Kernel" : sema::handle_name(kernel_) + "Record";
  std::vector<Code> parameters{Code("const cuf::Launch* Launch")};
  std::string result = "void";
  if (loop_ != nullptr && !loop_->from_arrays) parameters.emplace_back("const cuf::index_t* Bounds");
  for (const Argument& argument : arguments_) {
    parameters.emplace_back(fmt::format("const {}* {}",
                                        argument.passing != Passing::Value ? "cuf::View"
                                        : argument.dummy->rank() > 0       ? value_type(*argument.dummy)
                                                                     : file_.type_name(argument.dummy->type, true),
                                        argument.name));
  }
  for (std::size_t i = 0; loop_ != nullptr && i < loop_->reductions.size(); ++i) {
    const auto& reduction = loop_->reductions[i];
    const std::string type = reduced_type(file_, reduction);
    if (reduction.variable == nullptr) {
      result = type.rfind("cuf::Located", 0) == 0 ? "cuf::int64" : file_.type_name(reduction.local->type, true);
    } else {
      parameters.emplace_back(fmt::format("{}* Reduced{}",
                                          sema::on_device(sema::space_of(*reduction.variable))
                                              ? "const cuf::View"
                                              : file_.type_name(reduction.local->type, true),
                                          i));
      if (loop_->mapped && !sema::on_device(sema::space_of(*reduction.variable)))
        parameters.emplace_back(fmt::format("const cuf::View* Reduced{}Copy", i));
    }
  }
  Writer out;
  const std::string cluster =
      kernel_.cluster_dims.empty() ? "" : fmt::format(", dim3({})", fmt::join(kernel_.cluster_dims, ", "));
  out.line("static const cuf::Kernel {}({}, cuf::entry({}{}){});", record,
           quoted(loop_ != nullptr ? name_ : kernel_.name), qualified(fast_name()), cluster,
           two_variants_ ? fmt::format(", cuf::entry({}{})", qualified(general_name()), cluster) : "");
  // Every file with an interface to a CUDA C kernel has a launcher for it, and the linker keeps one.
  const std::string linkage = kernel_.interface_only ? "extern \"C\" __attribute__((weak))" : "extern \"C\"";
  if (loop_ == nullptr)
    out.line("{} const cuf::Kernel* {}_() {{ return &{}; }}", linkage, sema::handle_name(kernel_), record);
  out.at(kernel_.where);
  {
    const auto body = out.block("{} {} {}_({})", linkage, result,
                                loop_ != nullptr ? loop_->launcher : sema::launcher_name(kernel_), joined(parameters));
    if (loop_ != nullptr) {
      launch_loop(out);
    } else {
      out.line("cuf::Call Call(*Launch, {});", record);
      add_arguments(out);
      add_needs(out);
      out.line("Call.run();");
    }
  }
  file_.add_launcher(out);
}

}  // namespace cuf2cu::device
