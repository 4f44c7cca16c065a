#include "host/deep_copies.h"

#include "sema/messages.h"
#include "sema/resolve.h"

namespace cuf2cu::host {
namespace {

bool holds_host_data(const sema::Symbol& component) {
  return component.is(sema::Symbol::Kind::Variable) && component.indirect() && !sema::on_device(component.space);
}

class DeepWriter {
 public:
  DeepWriter(Context& context, const std::string& clause, bool attaches)
      : context_(context), clause_(clause), attaches_(attaches) {}

  /// `name` is the object as messages give it.
  Lines within(const Data& object, const std::string& name) {
    if (!sema::any_component(context_.program, object.type, holds_host_data)) return {};
    if (object.rank > 0) return within_elements(object, name);
    if (object.type.polymorphic || !open_types_.insert(object.type.derived).second) {
      context_.program.diagnostics.report(msg::kUnsupported, context_.where,
                                          "a deep copy of a polymorphic object, or of a type that holds itself,");
      return {};
    }
    Lines lines;
    for (const sema::Symbol* component : sema::all_components(*object.type.derived))
      append(lines, of_component(object, *component, name + "%" + component->name));
    open_types_.erase(object.type.derived);
    return lines;
  }

 private:
  Lines of_component(const Data& owner, const sema::Symbol& component, const std::string& name) {
    const Data part{owner.text + "%" + component.name, component.type, component.rank()};
    if (!holds_host_data(component)) return sema::on_device(component.space) ? Lines{} : within(part, name);
    Lines lines{fmt::format("call cuf_acc_clause('{}', {}, {}{})", clause_, context_.view(part), context_.site(name),
                            attaches_ ? ", " + context_.view(owner) : "")};
    append(lines, within(part, name));
    const std::string test = context_.intrinsic(component.pointer ? "associated" : "allocated");
    return only_if(fmt::format("{}({})", test, part.text), lines);
  }

  Lines within_elements(const Data& array, const std::string& name) {
    const std::string elements = fmt::format("cuf_elements{}", open_types_.size());
    std::vector<std::string> counters;
    for (int d = 1; d <= array.rank; ++d) counters.push_back(fmt::format("cuf_at{}_{}", open_types_.size(), d));
    Lines lines = within({fmt::format("{}({})", elements, comma_separated(counters)), array.type}, name);
    for (int d = 1; d <= array.rank; ++d) {
      lines = enclose(fmt::format("do {0} = {1}({3}, {4}, 8), {2}({3}, {4}, 8)", counters[d - 1],
                                  context_.intrinsic("lbound"), context_.intrinsic("ubound"), elements, d),
                      lines, "end do");
    }
    lines = enclose(fmt::format("associate ({} => {})", elements, array.text), lines, "end associate");
    lines.insert(lines.begin(), "integer(8) :: " + comma_separated(counters));
    return enclose("block", lines, "end block");
  }

  Context& context_;
  const std::string& clause_;
  bool attaches_;
  std::set<const sema::DerivedType*> open_types_;
};

}  // namespace

Lines deep_clauses(Context& context, const std::string& clause, const Data& object, bool attaches) {
  return DeepWriter(context, clause, attaches).within(object, object.text);
}

}  // namespace cuf2cu::host
