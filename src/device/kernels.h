// Kernels: the `__global__` entry points around a body, and the launcher that the shim calls.
#pragma once

#include "device/file.h"
#include "sema/parallel_loop.h"

namespace cuf2cu::device {

/// A kernel that is defined here, an outlined loop, or (an interface with `bind(c)`) a kernel written in CUDA C.
class KernelEmitter {
 public:
  KernelEmitter(File& file, sema::Procedure& kernel, const sema::ParallelLoop* loop = nullptr);

  void emit_device_side();
  /// Call when every function that the kernel can reach has been emitted.
  void emit_launcher();

 private:
  /// How a dummy crosses from the launcher to the kernel.
  /// `Sequence` is an address whose offsets are worth working out in 32 bits.
  enum class Passing : std::uint8_t { Value, Address, Sequence, Shaped, Descriptor };
  struct Argument {
    sema::Symbol* dummy;
    std::string name;
    Passing passing;
    bool written;
    bool restricted;
  };

  [[nodiscard]] Passing passing_of(const sema::Symbol& dummy) const;
  void plan_arguments(const std::vector<std::string>& names);
  [[nodiscard]] std::vector<Code> entry_parameters(bool fast) const;
  [[nodiscard]] std::vector<Code> body_arguments(bool fast) const;
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> bound_parameters() const;
  void entry(Writer& out, const std::string& name, bool fast) const;
  [[nodiscard]] bool has_private_arrays() const;
  [[nodiscard]] std::string mapping() const;
  [[nodiscard]] std::string qualified(const std::string& name) const { return File::qualified(*kernel_.scope, name); }
  [[nodiscard]] std::string value_type(const sema::Symbol& dummy) const;
  [[nodiscard]] std::string fast_name() const;
  [[nodiscard]] std::string general_name() const;
  /// What a reduction intrinsic gives for no elements.
  [[nodiscard]] std::string empty_result(const sema::ParallelLoop::Reduction& reduction) const;
  void count_trips(Writer& out) const;
  void add_value(Writer& out, const Argument& argument) const;
  void add_arguments(Writer& out) const;
  void add_needs(Writer& out) const;
  void form_teams(Writer& out, const sema::Teams& teams) const;
  void make_private_arrays(Writer& out) const;
  void launch_loop(Writer& out) const;

  File& file_;
  sema::Procedure& kernel_;
  const sema::ParallelLoop* loop_;
  std::string name_;
  std::vector<Argument> arguments_;
  std::vector<std::string> index_names_;
  bool two_variants_ = false;
};

}  // namespace cuf2cu::device
