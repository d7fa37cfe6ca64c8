halognn_library(comm
  SOURCES device_link.cpp device_turn.cpp distributed_graph.cpp edges/edge_attention.cpp edges/edge_graph.cpp
          edges/message_passing.cpp halo/compact_plan.cpp halo/delayed_sum.cpp halo/demand.cpp
          halo/restricted_plan.cpp halo/exchange.cpp halo/clone_sum.cpp
          halo/graph_plan.cpp halo/halo_buffers.cpp halo/halo_channel.cpp halo/route.cpp
          halo/route_plan.cpp halo/sum_graph.cpp halo/sum_rule.cpp halo/typed_edges.cpp
          pairs/negative_pool.cpp pairs/pair_graph.cpp pairs/pair_plan.cpp pairs/target_route.cpp
  PUBLIC halognn_device halognn_mpi)
set_target_properties(halognn_comm PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
