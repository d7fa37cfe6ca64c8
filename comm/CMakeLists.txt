halognn_library(comm
  SOURCES communicator.cpp compact_plan.cpp distributed_graph.cpp edge_graph.cpp edge_softmax.cpp
          exchange.cpp graph_plan.cpp halo_buffers.cpp halo_channel.cpp host_turn.cpp
          message_passing.cpp mpi_session.cpp progress_engine.cpp propagation.cpp propagator.cpp
          route.cpp route_plan.cpp sum_graph.cpp thread_count.cpp
  PUBLIC halognn_device
  PRIVATE MPI::MPI_CXX PkgConfig::hwloc)
set_target_properties(halognn_comm PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9)
