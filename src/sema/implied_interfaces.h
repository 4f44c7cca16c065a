// External kernels and OpenACC routines that are called with no interface, which the arguments then imply.
#pragma once

#include "sema/analyser.h"

namespace cuf2cu::sema {

/// Host scalars are taken to go by value, and device data by reference.
Procedure& implied_kernel(Program& program, Scope& scope, const std::string& name, const Arguments& arguments,
                          Location where);

/// For a name in a `routine` directive; else null. Every argument goes by its address, whatever its type, so that all
/// calls agree. A subroutine has no `result`.
Procedure* implied_routine(Program& program, Scope& scope, const std::string& name, const Arguments& arguments,
                           const std::optional<Type>& result, Location where);

/// How a kernel takes its arguments, in the words that the runtime compares and prints.
std::string argument_signature(const Procedure& kernel);

/// The function that checks a signature and then launches the kernel.
std::string checking_launcher_name(const Procedure& kernel);

}  // namespace cuf2cu::sema
