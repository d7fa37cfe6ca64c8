halognn_library(program
  SOURCES builder.cpp derived_rules.cpp formula.cpp formula_tokens.cpp forward_rules.cpp
          gradient_rules.cpp gradient_totals.cpp layouts.cpp pair_rules.cpp plan.cpp plan_text.cpp
          plan_writer.cpp program.cpp rewrites.cpp row_demand.cpp runner.cpp slots.cpp
          total_rules.cpp
  PUBLIC halognn_comm)
set_target_properties(halognn_program PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
