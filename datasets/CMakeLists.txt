halognn_library(datasets
  SOURCES array_splits.cpp dangling_edges.cpp features.cpp generator.cpp given_owners.cpp
          graph_builder.cpp id_index.cpp import.cpp labels.cpp named_nodes.cpp raw_dataset.cpp
          saved_matrix.cpp splits.cpp
          fetch/catalogue.cpp fetch/download.cpp fetch/fetch.cpp
          formats/arrays.cpp formats/edge_list.cpp formats/format.cpp formats/graphsaint.cpp
          formats/linqs.cpp formats/matrix_market.cpp formats/metis.cpp formats/n_triples.cpp
          formats/ogb.cpp formats/pubmed.cpp formats/reddit.cpp
          input/archive.cpp input/array_set.cpp input/byte_stream.cpp input/csv_reader.cpp
          input/file_bytes.cpp input/line_reader.cpp input/npy.cpp input/source.cpp
          input/text_stream.cpp
          tables/column_roles.cpp tables/edge_table.cpp tables/feature_columns.cpp
          tables/label_columns.cpp tables/layout.cpp tables/node_table.cpp tables/number_column.cpp
          tables/number_columns.cpp tables/split_columns.cpp tables/stray_rows.cpp tables/table.cpp
          tables/tables.cpp
  PUBLIC halognn_graph
  PRIVATE CURL::libcurl FastFloat::fast_float LibArchive::LibArchive PkgConfig::xxhash
          ZLIB::ZLIB)
# Its many small files share heavy headers.
set_target_properties(halognn_datasets PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
