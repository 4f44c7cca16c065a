#include "acc_clauses.h"

#include <algorithm>

#include "cuf/descriptor_layout.h"

namespace cuf {
namespace acc {
namespace {

/// Fortran gives no way to name a component's descriptor, but that starts with the address that it points to.
template <class Visit>
void for_each_pointer(Table& table, const Clause& clause, Visit visit) {
  Copy* const parent = clause.pointee && clause.parent.begin ? table.holding(clause.parent) : nullptr;
  if (!parent) return;
  const auto* const end = reinterpret_cast<char* const*>(clause.parent.end);
  for (const auto* word = reinterpret_cast<char* const*>(clause.parent.begin); word < end; ++word) {
    if (*word == clause.pointee) visit(*parent, word);
  }
}

/// Another component with the same target may be a scalar, or have another rank. Only its address is attached.
size_t descriptor_bytes(const Clause& clause, char* const* pointer) {
  const size_t bytes = sizeof(Descriptor<1>) - sizeof(Dimension) + clause.rank * sizeof(Dimension);
  const bool fits = clause.rank > 0 && range_at(pointer, bytes).end <= clause.parent.end;
  return fits && reinterpret_cast<const Descriptor<1>*>(pointer)->rank == clause.rank ? bytes : sizeof *pointer;
}

bool counts(const Clause& clause) { return clause.copy && (clause.actions & (kPrivate | kPointerOnly)) == 0; }

}  // namespace

void stop_as_absent(Site site) { stop(site, "this data is not present on the device"); }

void Clauses::add(unsigned actions, const View& data, Site site, Range parent, const View* whole) {
  if (!range_of(data).begin) return;
  clauses_.push_back(
      Clause{actions, data, site, parent, whole ? whole->address : nullptr, whole ? whole->rank : 0, nullptr});
}

Copy* Clauses::private_copy(Range range) {
  const auto found =
      std::find_if(privates_.begin(), privates_.end(), [&](const Copy& copy) { return copy.host().overlaps(range); });
  return found != privates_.end() ? &*found : nullptr;
}

Copy* Clauses::named_copy(Range range) const {
  const auto found = std::find_if(clauses_.begin(), clauses_.end(), [&](const Clause& clause) {
    return counts(clause) && range_of(clause.data).overlaps(range);
  });
  return found != clauses_.end() ? found->copy : nullptr;
}

/// Leaves the clause with a copy, or with no actions unless one is to be made.
void Clauses::find(Table& table, Clause& clause) const {
  const Range range = range_of(clause.data);
  clause.copy = table.holding(range);
  if (clause.copy) return;
  const std::vector<Copy*> parts = table.overlapping(range);
  if (!parts.empty() && (clause.actions & kPointerOnly) != 0) {
    clause.copy = parts.front();
  } else if (parts.empty() ? is_device_memory(range.begin) : (clause.actions & kImplicit) != 0) {
    clause.actions = 0;
  } else if (!parts.empty() && (clause.actions & (kCreates | kMustBePresent)) != 0) {
    stop(clause.site, "only a part of this data is present on the device");
  } else if ((clause.actions & kMustBePresent) != 0) {
    stop_as_absent(clause.site);
  }
}

// Names that share memory, such as a pointer and its target, get one copy.
void Clauses::create_missing(Table& table) {
  std::vector<Clause*> missing;
  for (Clause& clause : clauses_) {
    if (!clause.copy && (clause.actions & kCreates) != 0) missing.push_back(&clause);
  }
  std::stable_sort(missing.begin(), missing.end(),
                   [](const Clause* a, const Clause* b) { return range_of(a->data).begin < range_of(b->data).begin; });
  for (auto first = missing.begin(), next = first; first != missing.end(); first = next) {
    Range range = range_of((*first)->data);
    for (; next != missing.end() && range_of((*next)->data).overlaps(range); ++next)
      range.end = std::max(range.end, range_of((*next)->data).end);
    Copy& copy = table.add(range, nullptr, (*first)->site);
    std::for_each(first, next, [&](Clause* clause) {
      clause->copy = &copy;
      const Range own = range_of(clause->data);
      const bool gaps = byte_count(clause->data) < static_cast<size_t>(own.end - own.begin);
      copy.has_gaps |= gaps;
      // Whatever lies in the gaps counts as present from now on, so it must have its values too.
      if ((clause->actions & kCopiesIn) != 0)
        copy.copy_in(gaps ? bytes_at(own.begin, own.end - own.begin) : clause->data, clause->site);
    });
  }
}

void Clauses::enter(Table& table, bool dynamic) {
  for (Clause& clause : clauses_) {
    if ((clause.actions & kCreates) != 0) find(table, clause);
    if ((clause.actions & kPrivate) == 0) continue;
    privates_.emplace_back(range_of(clause.data), nullptr, clause.site);
    if ((clause.actions & kCopiesIn) != 0) privates_.back().copy_in(clause.data, clause.site);
  }
  create_missing(table);
  for (Clause& clause : clauses_) {
    if ((clause.actions & (kCreates | kPrivate)) == 0) find(table, clause);
    if (counts(clause)) ++(dynamic ? clause.copy->dynamic : clause.copy->structured);
    if (!clause.copy) continue;
    for_each_pointer(table, clause, [&](Copy& parent, char* const* pointer) {
      clause.copy->escapes();
      parent.attach(pointer, descriptor_bytes(clause, pointer), clause.copy->device_address(clause.pointee),
                    clause.site);
    });
  }
}

void Clauses::leave(Table& table, bool dynamic, bool finalize) {
  for (Clause& clause : clauses_) {
    if (dynamic) find(table, clause);
    if (!clause.copy) continue;
    for_each_pointer(table, clause,
                     [&](Copy& parent, char* const* pointer) { parent.detach(pointer, finalize, clause.site); });
    int& count = dynamic ? clause.copy->dynamic : clause.copy->structured;
    // A copyout that matches no entry is idle by the specification, but programs for NVIDIA's compiler count on its
    // data.
    const bool is_unmatched = dynamic && clause.copy->dynamic == 0 && clause.copy->structured > 0;
    if (is_unmatched && (clause.actions & kCopiesOut) != 0) clause.copy->copy_out(clause.data, clause.site);
    if (counts(clause)) count = finalize ? 0 : std::max(count - 1, 0);
  }
  std::vector<Copy*> ended;
  for (const Clause& clause : clauses_) {
    if (!counts(clause)) continue;
    const bool ends = clause.copy->dynamic == 0 && clause.copy->structured == 0;
    // The clause that ends a copy with gaps may not cover this data.
    const bool in_gaps = clause.copy->has_gaps && (clause.actions & kImplicit) == 0;
    if ((ends || in_gaps) && (clause.actions & kCopiesOut) != 0) clause.copy->copy_out(clause.data, clause.site);
    if (ends && std::find(ended.begin(), ended.end(), clause.copy) == ended.end()) ended.push_back(clause.copy);
  }
  for (Copy* copy : ended) table.remove(*copy);
  for (const Copy& copy : privates_) copy.release();
}

void Clauses::update(Table& table, bool if_present) const {
  for (Clause clause : clauses_) {
    const bool upward = (clause.actions & kCopiesIn) != 0;
    clause.actions = if_present ? 0U : unsigned{kMustBePresent};
    find(table, clause);
    if (clause.copy && upward) clause.copy->copy_in(clause.data, clause.site);
    if (clause.copy && !upward) clause.copy->copy_out(clause.data, clause.site);
  }
}

}  // namespace acc
}  // namespace cuf
