// The body of an outlined loop: the iterations that `cuf::for_each` hands a thread, and its share of each reduction.
#include <algorithm>

#include "device/function.h"

namespace cuf2cu::device {
namespace {

using sema::Reducer;

bool is_located(Reducer reducer) { return reducer == Reducer::MaxLoc || reducer == Reducer::MinLoc; }

}  // namespace

std::string reduced_type(File& file, const sema::ParallelLoop::Reduction& reduction) {
  const std::string type = file.type_name(reduction.local->type);
  return is_located(reduction.reducer) ? fmt::format("cuf::Located<{}>", type) : type;
}

void FunctionEmitter::accumulate(const sema::ParallelLoop& loop, const sema::ParallelLoop::Reduction& reduction) {
  const Code test = reduction.mask != nullptr ? scalar(*reduction.mask) : Code();
  if (reduction.mask != nullptr) out_->line("if ({}) return;", prefix("!", test));
  Code term = scalar(*reduction.term);
  if (is_located(reduction.reducer)) {
    Code position = Code::number(0);
    for (std::size_t d = loop.levels.size(); d-- > 0;) {
      position = Code(fmt::format("Counter{}", d)) + Code(fmt::format("Loop.levels[{}].trips", d)) * position;
    }
    term = fmt::format("{}{{{}, {}}}", reduced_type(file_, reduction), term,
                       call("cuf::int64", {position}) + Code::number(1));
  } else if (reduction.local->type.is(sema::Category::Logical)) {
    term = call(file_.type_name(reduction.local->type), {term});
  }
  out_->line("{0} = cuf::{1}::combine({0}, {2});", name(*reduction.local), sema::spelling(reduction.reducer), term);
}

void FunctionEmitter::between_team_barriers(const Stmt& statement) {
  out_->line("Team.sync();");
  const auto write = [&] { emit(statement.branches.front().body); };
  statement.kind == Stmt::Kind::Leader ? when(Code("Team.leads()"), write) : write();
  out_->line("Team.sync();");
}

void FunctionEmitter::team_total(const Stmt& statement) {
  const Expr& variable = *statement.exprs[0];
  const auto pass_through = [&](const char* step) {
    const Code value = call(file_.type_name(variable.type), {scalar(variable)});
    store(place(variable).first(), variable.type, call(fmt::format("Team.{}<cuf::{}>", step, statement.text), {value}),
          &variable);
  };
  pass_through("start");
  emit(statement.branches.front().body);
  pass_through("total");
}

void FunctionEmitter::spread_loop(const Stmt& loop) {
  const std::string type = file_.type_name(loop.exprs[0]->type);
  const Code first = define("const " + type, scalar(*loop.exprs[1]), "First");
  const Code step = define("const " + type, scalar(*loop.exprs[3]), "Step");
  const Code trips =
      define("const auto", call(fmt::format("cuf::trips<{}>", type), {first, scalar(*loop.exprs[2]), step}), "Trips");
  const std::string turn = fresh("Turn");
  const auto body =
      out_->block("for (auto {0} = decltype({1})(Team.rank()); {0} < {1}; {0} += Team.size())", turn, trips);
  out_->line("{} = {}({} + {} * {});", place(*loop.exprs[0]).first(), type, first, turn, step);
  loop_iteration(loop);
}

void FunctionEmitter::iteration(const sema::ParallelLoop& loop) {
  const Writer statements = capture([&] {
    emit(procedure_.body);
    for (const auto& reduction : loop.reductions) {
      if (reduction.term != nullptr) accumulate(loop, reduction);
    }
  });
  for (std::size_t d = 0; d < loop.levels.size(); ++d) {
    const auto& [index, first, step] = loop.levels[d];
    if (uses_[index] == 0) continue;
    const Code start = first ? Code::number(*first) : Code(name(*index) + "First");
    const Code stride = step ? Code::number(*step) : Code(name(*index) + "Step");
    // The distance from the start may not fit where the index itself does, unless it goes up in ones.
    const bool widened = !loop.from_arrays && (index->type.kind == 8 || step != 1);
    const Code counter = fmt::format("Counter{}", d);
    out_->line("{} {} = {};", loop.from_arrays ? "const Index" : file_.type_name(index->type), name(*index),
               start + stride * (widened ? call("cuf::int64", {counter}) : counter));
  }
  for (const auto& [variable, start] : loop.privates) {
    const char* unused = uses_[variable] == stores_[variable] ? " CUF_UNUSED" : "";
    out_->line("{}{}{};", file_.declaration(*variable, name(*variable)), unused,
               start != nullptr ? " = " + scalar(*start).text : "");
  }
  out_->append(statements);
}

Writer FunctionEmitter::loop_body(const sema::ParallelLoop& loop) {
  find_labels(procedure_.body);
  cycle_target_ = loop.cycle_target;
  std::vector<Code> counters;
  for (std::size_t d = 0; d < loop.levels.size(); ++d) counters.emplace_back(fmt::format("Index Counter{}", d));
  const Writer each = capture([&] { iteration(loop); });
  return with_constants(capture([&] {
    for (Symbol* dummy : procedure_.dummies) declare_dummy(*dummy);
    if (loop.teams) out_->line("const cuf::Team Team(Loop.plan);");
    for (const auto& captured : loop.captures) {
      if (captured.per_thread)
        out_->line("cuf::take_own({}{});", name(*captured.dummy), captured.per_team ? ", Loop.plan.team_shift" : "");
    }
    std::vector<Code> shares{Code("Loop")};
    for (const auto& reduction : loop.reductions) {
      out_->line("{0} {1} = cuf::{2}::identity<{0}>();", reduced_type(file_, reduction), name(*reduction.local),
                 sema::spelling(reduction.reducer));
      shares.push_back(call(fmt::format("cuf::{}::of", sema::spelling(reduction.reducer)), {name(*reduction.local)}));
    }
    out_->line("cuf::for_each<Index>(Loop, [&]({}) {{", joined(counters));
    {
      const Writer::Block lambda(*out_, "});");
      out_->append(each);
    }
    if (!loop.reductions.empty()) out_->line("{};", call("cuf::reduce", shares));
  }));
}

}  // namespace cuf2cu::device
