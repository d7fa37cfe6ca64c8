halognn_library(mpi
  SOURCES communicator.cpp default_pin.cpp host_share.cpp launch.cpp mpi_session.cpp
          mpirun_process.cpp progress_engine.cpp stall_judge.cpp stall_watch.cpp thread_count.cpp
  PUBLIC halognn_base
  PRIVATE MPI::MPI_CXX PkgConfig::hwloc)
set_target_properties(halognn_mpi PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
