halognn_library(predict
  SOURCES applied_model.cpp evaluate.cpp ordered_output.cpp predict.cpp
  PUBLIC halognn_train)
set_target_properties(halognn_predict PROPERTIES UNITY_BUILD ON)
