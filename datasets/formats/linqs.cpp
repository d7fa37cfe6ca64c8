// The LINQS citation graphs (Sen et al. 2008): NAME.content and NAME.cites.
// A line of the second has the cited paper first, and its edge runs from the citing one.
#include "base/error.h"
#include "datasets/features.h"
#include "datasets/formats/format.h"
#include "datasets/ids/dangling_edges.h"
#include "datasets/ids/named_nodes.h"
#include "datasets/input/line_reader.h"

namespace halognn {
namespace {

constexpr const char* linqs_name = "a LINQS dataset";

// Each line has an id, the features and a class.
IdIndex read_content(const InputFile& file, const LabelOptions& options, Dataset& dataset,
                     const Notify& notify) {
  LineReader lines(file);
  const Place place = [&] { return lines.place(); };
  IdIndex ids;
  ClassReader classes("the list of classes", LabelSource::text, options);
  std::vector<std::int32_t> labels;
  Count width = 0;
  Spool<float> features;
  for (Fields fields; lines.next_words(fields, '\0');) {
    if (labels.empty()) width = std::max<Count>(std::ssize(fields) - 2, 0);
    if (std::ssize(fields) != width + 2) {
      throw InputError("{}: it has {} fields; give an id, {} features and a class without spaces",
                       place(), fields.size(), width);
    }
    add_new_node(ids, fields.front(), place);
    for (Count column = 1; column <= width; ++column)
      features.push_back(parse_feature(fields[column], place));
    labels.push_back(classes.number_of(fields.back(), place));
  }
  set_named_nodes(dataset, ids, classes, std::move(labels), notify);
  dataset.features = stored_features(width, std::move(features));
  return ids;
}

RawDataset read_linqs(Source& source, const ImportOptions& options, const Notify& notify) {
  const std::string content = source.require({".content"}, linqs_name);
  LineReader lines(source.file(source.require({".cites"}, linqs_name)));
  const Place place = [&] { return lines.place(); };
  RawDataset raw;
  const IdIndex ids = read_content(source.file(content), options.labels, raw.dataset, notify);
  DanglingEdges dangling(options.drop_dangling, content);
  for (Fields fields; lines.next_words(fields, '\0');) {
    if (fields.size() != 2)
      throw InputError("{}: it has {} fields; give the cited id and the citing one", place(),
                       fields.size());
    add_edge_between(ids, fields[1], fields[0], raw.edges, dangling, place);
  }
  dangling.settle(raw.edges, ids, notify);
  return raw;
}

}  // namespace

const Format linqs_format{linqs_name,
                          [](const Source& source) {
                            return source.has({".content", ".cites"});
                          },
                          read_linqs, true};

}  // namespace halognn
