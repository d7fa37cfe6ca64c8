halognn_library(predict
  SOURCES applied_model.cpp evaluate.cpp ordered_output.cpp pair_table.cpp predict.cpp
          prediction_tables.cpp
  PUBLIC halognn_train)
set_target_properties(halognn_predict PROPERTIES UNITY_BUILD ON)
