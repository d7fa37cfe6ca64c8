halognn_library(comm
  SOURCES communicator.cpp distributed_graph.cpp exact_exchange.cpp halo_channel.cpp mpi_session.cpp
          progress_engine.cpp propagation.cpp route.cpp thread_count.cpp
  PUBLIC halognn_device
  PRIVATE MPI::MPI_CXX PkgConfig::hwloc)
