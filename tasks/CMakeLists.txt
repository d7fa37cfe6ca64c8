halognn_library(tasks
  SOURCES class_balance.cpp class_scores.cpp metrics.cpp multi_label.cpp ranking.cpp
          single_label.cpp task.cpp
  PUBLIC halognn_model)
set_target_properties(halognn_tasks PROPERTIES UNITY_BUILD ON)
