// Turns a table's columns into features. It surveys them as they stream by, and then reads each
// cell as its column demands.
#pragma once

#include "datasets/columns/categories.h"
#include "datasets/columns/cell_store.h"
#include "datasets/columns/encoded_columns.h"
#include "datasets/columns/identifiers.h"
#include "datasets/columns/value_reader.h"
#include "graph/dataset.h"

namespace halognn {

struct FeatureRequest {
  // A column that the user named is used or refused, and never left out.
  enum class Use { if_fit, listed, categories, dates, weights };

  Count column;
  std::string name;
  Use use;
};

struct TableFeatures {
  EncodedColumns columns;
  FeatureNames names;
  // The columns of one value each that no flag named, by that value's place in a compact row.
  std::map<Count, std::string> unasked_values;
  ColumnUses uses;
  // The columns that were used, under "", and under the flag for their kind if there is one.
  // The table's habits are under `habits_key`.
  FlagValues columns_by_flag;
};

class FeatureColumns {
 public:
  FeatureColumns(std::vector<FeatureRequest> requests, const TableOptions& options);

  void read(const Batch& batch, std::span<const Count> rows);
  // `file` is how messages name the table.
  TableFeatures finish(const std::string& file);

 private:
  struct Column {
    FeatureRequest request;
    std::string feature_name;
    ColumnSurvey survey;
    ColumnKind kind = ColumnKind::empty;
    std::optional<ValueReader> reader;
    std::unique_ptr<Categories> categories;
    std::optional<IdWatch> ids;
    ColumnEncoding encoding;
  };

  // Adds the habits that the columns prove.
  void choose_readers(std::vector<std::string>& habits);
  void encode(EncodedColumns& encoded);
  // Why it is no feature, or else null.
  [[nodiscard]] static const char* unfitness(const Column& column);
  static void add_features(Column& column, const std::string& file, TableFeatures& features);

  const TableOptions& options_;
  std::vector<Column> columns_;
  CellStore cells_;
};

}  // namespace halognn
