// The one reader of classes, whether they come from a table, an array or a published format.
#pragma once

#include "datasets/ids/id_index.h"
#include "datasets/import_options.h"
#include "datasets/raw_dataset.h"

namespace halognn {

// In arrays, -1 beside 0 and 1 is the usual mark of no label. In text it is as often a third class.
// Labels that were cut out of lists are neither amounts nor lists themselves, and declared
// categories are no amounts.
enum class LabelSource { text, array, lists, categories };

class ClassReader {
 public:
  // `origin` is how messages name the labels, such as: column "label".
  ClassReader(std::string origin, LabelSource source, LabelOptions options)
      : origin_(std::move(origin)), source_(source), options_(std::move(options)) {}

  [[nodiscard]] LabelSource source() const { return source_; }
  void set_source(LabelSource source) { source_ = source; }
  // A number for the label, which set_classes understands.
  std::int32_t number_of(std::string_view label, const Place& place);
  [[nodiscard]] const IdIndex& labels() const { return labels_; }
  [[nodiscard]] const std::string& first_place(Count number) const;
  // Whether the label means none whatever the others are.
  [[nodiscard]] bool is_none(std::string_view label) const;

  // Turns `numbers` from number_of into places among the sorted classes that occur, or into
  // `unlabelled`. Returns the classes. It refuses labels that have two readings.
  std::vector<std::string> set_classes(std::span<std::int32_t> numbers, const Notify& notify) const;

 private:
  std::string origin_;
  LabelSource source_;
  LabelOptions options_;
  IdIndex labels_;
  std::vector<std::string> first_places_;  // Of each label, up to the most classes.
};

// Texts with one key are one word to a person: they differ in letter case or a last full stop.
std::string spelling_key(std::string_view text);

// Such values are names or ids, and neither classes nor categories.
constexpr bool nearly_all_differ(Count distinct, Count cells) { return 10 * distinct >= 9 * cells; }

// What is between the brackets of a list, as programs print one.
std::string_view without_list_brackets(std::string_view list);

}  // namespace halognn
