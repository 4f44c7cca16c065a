add_library(cuf2cu_host STATIC
  acc_clauses.cpp acc_regions.cpp allocation.cpp assignments.cpp calls.cpp context.cpp copies.cpp declarations.cpp
  deep_copies.cpp emit.cpp expressions.cpp formats.cpp generics.cpp interfaces.cpp kernel_loops.cpp launches.cpp
  mentions.cpp open_acc.cpp open_mp.cpp overrides.cpp plain_definitions.cpp printer.cpp shim.cpp spellings.cpp
  statements.cpp storage.cpp text.cpp uses.cpp)
target_link_libraries(cuf2cu_host PUBLIC cuf2cu_sema)
