halognn_library(comm
  SOURCES communicator.cpp compact_plan.cpp default_pin.cpp device_turn.cpp distributed_graph.cpp
          edge_graph.cpp edge_softmax.cpp exchange.cpp graph_plan.cpp halo_buffers.cpp
          halo_channel.cpp host_share.cpp launch.cpp message_passing.cpp mpi_session.cpp
          mpirun_process.cpp progress_engine.cpp propagation.cpp propagator.cpp route.cpp
          route_plan.cpp stall_judge.cpp stall_watch.cpp sum_graph.cpp thread_count.cpp
  PUBLIC halognn_device
  PRIVATE MPI::MPI_CXX PkgConfig::hwloc)
set_target_properties(halognn_comm PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13)
