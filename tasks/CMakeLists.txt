halognn_library(tasks
  SOURCES best_targets.cpp class_balance.cpp class_scores.cpp link_baselines.cpp links.cpp
          local_graph.cpp metrics.cpp multi_label.cpp ranking.cpp regression.cpp score_sheet.cpp
          single_label.cpp task.cpp
  PUBLIC halognn_model)
set_target_properties(halognn_tasks PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
