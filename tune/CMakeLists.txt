halognn_library(tune
  SOURCES candidates.cpp graph_traits.cpp holdout.cpp journal.cpp preparation.cpp search.cpp
          search_space.cpp stopping.cpp trial_folders.cpp trials.cpp tune.cpp
  PUBLIC halognn_train)
set_target_properties(halognn_tune PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# It only decides what to train, so it is built for a short compile.
if(NOT HALOGNN_SANITIZE)
  target_compile_options(halognn_tune PRIVATE -O1)
endif()
