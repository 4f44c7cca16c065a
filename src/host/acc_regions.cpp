#include "host/acc_regions.h"

#include <algorithm>

#include "sema/array_reach.h"
#include "sema/effects.h"
#include "sema/intrinsics.h"
#include "sema/messages.h"
#include "sema/region_loops.h"

namespace cuf2cu::host {
namespace {

using sema::Expr;
using sema::Stmt;

std::string literal_text(const Expr& literal) {
  const sema::Type& type = literal.type;
  if (type.is(sema::Category::Logical)) return literal.integer != 0 ? ".true." : ".false.";
  if (type.is(sema::Category::Integer)) return fmt::format("{}{}", literal.integer, type.kind == 8 ? "_8" : "");
  const auto real = [](double x) { return fmt::format("{:#}_8", x); };
  return type.is(sema::Category::Real)
             ? real(literal.number.real())
             : fmt::format("({}, {})", real(literal.number.real()), real(literal.number.imag()));
}

class RegionWriter {
 public:
  RegionWriter(ClauseWriter& directive, const VisibleClauses& visible, const sema::Region& region,
               sema::RegionPlan& plan)
      : directive_(directive), program_(directive.program), visible_(visible), region_(region), plan_(plan) {}

  RegionLines run() {
    RegionLines lines{directive_.clauses(), {}};
    if (visible_.by_default == "none") require_clauses();
    for (const sema::RegionPlan::Data& data : plan_.shared) append(lines.on_gpu, implicit_clause(data));
    for (const sema::PrivateVariable& own : plan_.own)
      append(lines.on_gpu, clause(own.starts ? "firstprivate" : "private", *own.variable));
    for (const Expr* variable : plan_.preserved) append(lines.before_host, clause("private", *variable));
    lines.on_gpu.emplace_back("call cuf_acc_compute()");
    const Lines body = steps(plan_.steps);
    Lines block;
    for (const auto& [name, type] : indices_) block.push_back(fmt::format("{} :: {}", type, name));
    append(block, body);
    append(lines.on_gpu, indices_.empty() ? body : enclose("block", block, "end block"));
    return lines;
  }

 private:
  Lines clause(const std::string& name, const Expr& variable) {
    return directive_.clause(name, variable, directive_.view_of(variable));
  }

  void require_clauses() {
    std::set<const sema::Symbol*> known(visible_.named.begin(), visible_.named.end());
    const auto add = [&](const sema::LoopClauses& clauses) {
      for (const sema::PrivateVariable& listed : clauses.privates) known.insert(listed.variable->symbol);
      for (const sema::NamedReduction& listed : clauses.reductions) known.insert(listed.variable->symbol);
    };
    add(region_.clauses);
    for (const auto& loop : region_.loops) add(loop.second);
    sema::for_each_statement(region_.body, [&](const Stmt& statement) {
      if (statement.kind == Stmt::Kind::CountedLoop) known.insert(statement.exprs[0]->symbol);
    });
    // A loop's private variables have symbols of their own by now, so names are compared.
    std::set<std::string> names;
    for (const sema::Symbol* symbol : known) names.insert(symbol != nullptr ? symbol->name : "");
    const sema::Accesses accesses(program_, region_.body);
    for (const sema::Accesses::Access& access : accesses.all()) {
      const sema::Symbol& root = *sema::root_symbol(*access.designator);
      if (root.declared == sema::Declared::No && !sema::on_device(root.space) && names.insert(root.name).second)
        program_.diagnostics.report(msg::kNeedsDataClause, access.designator->where, root.name);
    }
  }

  Lines implicit_clause(const sema::RegionPlan::Data& data) {
    const Expr& whole = *data.designator;
    if (directive_.names(whole) || visible_.optional.count(whole.symbol) != 0) return {};
    const bool must_be_present = visible_.by_default == "present" && (whole.rank() > 0 || !whole.type.intrinsic());
    std::string name = must_be_present ? "present" : data.written ? "copy" : "copyin";
    std::string view =
        directive_.view({spelled(whole, data.statement), whole.type, whole.rank()}, is_open_ended(whole));
    if (is_open_ended(whole)) {
      const auto reach = sema::reach_of(program_, region_, *whole.symbol);
      if (reach) {
        const std::string last = text(*reach->last.expr, reach->last.statement);
        view = fmt::format("cuf_acc_first({}, {})", view,
                           reach->offset == 0 ? last : fmt::format("{} + ({})", last, reach->offset));
      } else if (whole.symbol->form == sema::ArrayForm::AssumedSize) {
        view = fmt::format("cuf_acc_first({})", view);
        name = "present";
      }
    }
    return directive_.clause("implicit " + name, whole, view);
  }

  /// The text of an expression in which each scalar is the one that the region sees.
  std::string text(const Expr& expr, const syntax::Statement* statement) {
    if (expr.is(Expr::Kind::Convert)) return text(expr.item(0), statement);
    if (expr.span.empty()) return literal_text(expr);
    Edits edits;
    edit_values(expr, statement, edits);
    return with_edits(expr, statement, edits);
  }

  /// The same for the subscripts of a designator.
  std::string spelled(const Expr& designator, const syntax::Statement* statement) {
    Edits edits;
    for (const Expr* part = &designator; !part->is(Expr::Kind::Variable); part = part->items.front()) {
      for (std::size_t i = 1; i < part->items.size(); ++i) edit_values(part->item(i), statement, edits);
    }
    return with_edits(designator, statement, edits);
  }

  /// What a kernel captures may come from any of its statements, but carries its own text.
  static std::string with_edits(const Expr& expr, const syntax::Statement* statement, const Edits& edits) {
    if (expr.spelled.empty()) return edited(*statement, expr.span, edits);
    if (edits.empty()) return expr.spelled;
    syntax::Statement own;
    own.text = std::string(expr.span.begin, ' ') + expr.spelled;
    return edited(own, whole_span(own), edits).substr(expr.span.begin);
  }

  void edit_values(const Expr& expr, const syntax::Statement* statement, Edits& edits) {
    if (const auto reduction = plan_.reductions.find(&expr); reduction != plan_.reductions.end()) {
      edits.push_back({expr.span, launch(reduction->second, statement, {}, sema::spelling(expr.type))});
    } else if (sema::is_designator(expr)) {
      const bool plain = expr.is(Expr::Kind::Variable) && plan_.from_host.count(expr.symbol) != 0;
      if (!plain) edits.push_back({expr.span, fmt::format("cuf_acc_value({})", spelled(expr, statement))});
    } else {
      const bool asks = expr.is(Expr::Kind::Intrinsic) && expr.intrinsic->has(sema::kInquiry);
      for (std::size_t i = asks ? 1 : 0; i < expr.items.size(); ++i) edit_values(expr.item(i), statement, edits);
    }
  }

  /// An expression that stands for this text.
  const Expr& spelled_as(const Expr& expr, std::string text, bool is_value) {
    Expr& result = is_value ? program_.new_expr(Expr::Kind::Opaque, expr.type, expr.where) : program_.copy(expr);
    result.spelled = std::move(text);
    return result;
  }

  std::string view_for(Rewriter& rewriter, const sema::ParallelLoop& loop, const sema::ParallelLoop::Capture& capture) {
    const Expr& actual = *capture.actual;
    std::string view = rewriter.view_of(actual, capture.takes_bounds());
    if (is_open_ended(actual) && !capture.per_thread) view = fmt::format("cuf_acc_open_ended({})", view);
    if (capture.per_thread) return view;
    if (visible_.optional.count(sema::last_symbol(actual)) != 0) return fmt::format("cuf_acc_if_present({})", view);
    return fmt::format("cuf_acc_data({}, {}{})", view, rewriter.site(sema::last_symbol(actual)->name),
                       sema::may_write(program_, *loop.kernel, *capture.dummy) ? ", .true." : "");
  }

  std::string launch(sema::ParallelLoop loop, const syntax::Statement* statement,
                     const std::vector<sema::HostExpr>& bounds, const std::string& result = "") {
    Rewriter rewriter(directive_.shim, *region_.scope, *statement);
    std::vector<std::string> limits;
    limits.reserve(bounds.size());
    for (const sema::HostExpr& bound : bounds) limits.push_back(text(*bound.expr, bound.statement));
    std::vector<Rewriter::Passed> arguments = Rewriter::leading_arguments(
        fmt::format("cuf_launch({})", rewriter.site(loop.from_arrays ? "array expression" : "loop")), limits);
    for (sema::ParallelLoop::Capture& capture : loop.captures) {
      const Expr& actual = *capture.actual;
      const bool by_value = capture.dummy->value;
      capture.actual = &spelled_as(actual, by_value ? text(actual, statement) : spelled(actual, statement), by_value);
      Rewriter::Passed& passed = arguments.emplace_back(rewriter.pass(capture));
      if (!by_value && !sema::on_device(sema::space_of(actual))) passed.actual = view_for(rewriter, loop, capture);
    }
    return rewriter.run(std::move(loop), std::move(arguments), result);
  }

  Lines steps(std::vector<sema::Step>& list) {
    Lines lines;
    for (sema::Step& step : list) {
      append(lines, step.statement == nullptr ? Lines{launch(std::move(step.kernel), step.source, step.bounds)}
                                              : control(step));
    }
    return lines;
  }

  std::string construct_name(int id) const { return fmt::format("cuf_construct_{}_{}", region_.statements.first, id); }

  Lines control(sema::Step& step) {
    const Stmt& statement = *step.statement;
    const auto value = [&](const Expr* expr) { return text(*expr, step.source); };
    if (statement.kind == Stmt::Kind::Assign) {
      if (plan_.from_host.count(statement.exprs[0]->symbol) != 0)
        return {fmt::format("{} = {}", statement.exprs[0]->spelled, value(statement.exprs[1]))};
      return {fmt::format("call cuf_acc_assign({}, {})", directive_.view_of(*statement.exprs[0]),
                          value(statement.exprs[1]))};
    }
    if (statement.kind == Stmt::Kind::Exit || statement.kind == Stmt::Kind::Cycle) {
      left_.insert(statement.target);
      return {(statement.kind == Stmt::Kind::Exit ? "exit " : "cycle ") + construct_name(statement.target)};
    }
    std::vector<Lines> bodies;
    for (std::vector<sema::Step>& branch : step.branches) bodies.push_back(steps(branch));
    const std::string name = left_.count(statement.id) != 0 ? construct_name(statement.id) : "";
    const auto& exprs = statement.exprs;
    const bool chooses = statement.kind == Stmt::Kind::If;
    Lines lines;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const sema::Branch& branch = statement.branches[i];
      const std::string test =
          branch.tests.empty() ? ""
                               : text(*branch.tests.front(), branch.source != nullptr ? branch.source : step.source);
      if (statement.kind == Stmt::Kind::CountedLoop) {
        indices_[exprs[0]->spelled] = sema::spelling(exprs[0]->type);
        lines.push_back(
            fmt::format("do {} = {}, {}, {}", exprs[0]->spelled, value(exprs[1]), value(exprs[2]), value(exprs[3])));
      } else if (test.empty()) {
        lines.emplace_back(chooses ? "else" : "do");
      } else {
        lines.push_back(fmt::format(!chooses ? "do while ({})" : i == 0 ? "if ({}) then" : "else if ({}) then", test));
      }
      for (const std::string& line : bodies[i]) lines.push_back("  " + line);
    }
    if (!name.empty()) lines.front().insert(0, name + ": ");
    lines.push_back((chooses ? "end if" : "end do") + (name.empty() ? "" : " " + name));
    return lines;
  }

  ClauseWriter& directive_;
  sema::Program& program_;
  const VisibleClauses& visible_;
  const sema::Region& region_;
  sema::RegionPlan& plan_;
  std::map<std::string, std::string>
      indices_;  ///< Of the loops that the host runs, with their types. They are private.
  std::set<int> left_;
};

}  // namespace

RegionLines write_region(ClauseWriter& directive, const VisibleClauses& visible, const sema::Region& region,
                         sema::RegionPlan& plan) {
  return RegionWriter(directive, visible, region, plan).run();
}

}  // namespace cuf2cu::host
