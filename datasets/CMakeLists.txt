halognn_library(datasets
  SOURCES array_splits.cpp examples.cpp features.cpp generator.cpp given_owners.cpp owner_table.cpp
          example_shop.cpp graph_builder.cpp import.cpp raw_dataset.cpp saved_matrix.cpp splits.cpp time_split.cpp
          columns/categories.cpp columns/cell_store.cpp columns/encoded_columns.cpp
          columns/feature_columns.cpp columns/identifiers.cpp columns/shown_date.cpp
          columns/shown_number.cpp columns/survey.cpp columns/value_reader.cpp
          fetch/catalogue.cpp fetch/download.cpp fetch/fetch.cpp
          formats/arrays.cpp formats/edge_list.cpp formats/format.cpp formats/graphsaint.cpp
          formats/linqs.cpp formats/matrix_market.cpp formats/metis.cpp formats/n_triples.cpp
          formats/ogb.cpp formats/pubmed.cpp formats/reddit.cpp
          ids/dangling_edges.cpp ids/edge_ends.cpp ids/id_index.cpp ids/named_nodes.cpp
          ids/side_names.cpp
          input/archive.cpp input/array_set.cpp input/byte_stream.cpp input/csv_reader.cpp
          input/file_bytes.cpp input/foreign_formats.cpp input/line_reader.cpp input/not_data.cpp
          input/npy.cpp input/source.cpp input/text_stream.cpp input/toml_file.cpp
          labels/classes.cpp labels/label_arrays.cpp labels/label_marks.cpp labels/label_twin.cpp
          labels/targets.cpp
          links/candidates.cpp links/distinct_pairs.cpp links/given_pairs.cpp links/link_split.cpp
          links/negatives.cpp
          tables/body_reader.cpp tables/column_roles.cpp tables/column_uses.cpp
          tables/edge_examples.cpp tables/edge_table.cpp tables/endpoints.cpp
          tables/feature_requests.cpp tables/listed_nodes.cpp tables/table_flags.cpp
          tables/label_columns.cpp tables/layout.cpp tables/node_table.cpp tables/shards.cpp
          tables/split_columns.cpp tables/stray_rows.cpp tables/table.cpp tables/tables.cpp
          tables/rival_ids.cpp tables/time_column.cpp
          typed/cell.cpp typed/typed_files.cpp typed/typed_reader.cpp
          types/column_union.cpp types/declared_tables.cpp types/joined_parts.cpp
          types/joined_times.cpp types/key_reader.cpp types/node_set.cpp types/type_features.cpp
  PUBLIC halognn_graph
  PRIVATE CURL::libcurl LibArchive::LibArchive PkgConfig::xxhash tomlplusplus::tomlplusplus
          ZLIB::ZLIB)
# Its many small files share heavy headers.
set_target_properties(halognn_datasets PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13)
