halognn_library(remote
  SOURCES connection.cpp job.cpp link.cpp remote_device.cpp served_device.cpp server.cpp
  PUBLIC halognn_comm)
set_target_properties(halognn_remote PROPERTIES UNITY_BUILD ON)
