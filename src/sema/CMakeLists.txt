add_library(cuf2cu_sema STATIC
  acc_statements.cpp acc_structure.cpp actions.cpp array_reach.cpp built_in_modules.cpp calls.cpp check.cpp
  common_writes.cpp constants.cpp data_statements.cpp declarations.cpp dependences.cpp designators.cpp
  device_rules.cpp effects.cpp expressions.cpp implied_interfaces.cpp inquiries.cpp intrinsic_calls.cpp intrinsics.cpp
  link_names.cpp liveness.cpp loop_nests.cpp loop_scalars.cpp modules.cpp names.cpp outline_arrays.cpp
  outline_nest.cpp overloads.cpp parallel_loop.cpp program.cpp region_loops.cpp region_variables.cpp regions.cpp
  renaming.cpp resolve.cpp saved_locals.cpp scalar_arithmetic.cpp special_intrinsics.cpp statements.cpp structure.cpp
  teams.cpp tree.cpp types.cpp)
target_link_libraries(cuf2cu_sema PUBLIC cuf2cu_parse cuf2cu_options)
