// LINQS's Pubmed-Diabetes (Namata et al. 2012), which has a tabbed form of its own.
#include "base/error.h"
#include "datasets/features.h"
#include "datasets/formats/format.h"
#include "datasets/ids/dangling_edges.h"
#include "datasets/ids/named_nodes.h"
#include "datasets/input/line_reader.h"

namespace halognn {
namespace {

constexpr const char* pubmed_name = "LINQS's Pubmed archive";
constexpr const char* tab = "\t";

// The second line declares each word, as "numeric:NAME:0.0".
IdIndex read_words(LineReader& lines) {
  constexpr std::string_view numeric = "numeric:";
  IdIndex words;
  Fields fields;
  lines.next_words(fields, '\0', tab);
  lines.next_words(fields, '\0', tab);
  for (std::string_view field : fields) {
    if (!field.starts_with(numeric)) continue;
    field.remove_prefix(numeric.size());
    words.insert(field.substr(0, field.rfind(':')));
  }
  return words;
}

IdIndex read_papers(const InputFile& file, const LabelOptions& options, Dataset& dataset,
                    const Notify& notify) {
  constexpr std::string_view label = "label=";
  LineReader lines(file);
  const Place place = [&] { return lines.place(); };
  const IdIndex words = read_words(lines);
  IdIndex ids;
  ClassReader classes("the list of classes", LabelSource::text, options);
  std::vector<std::int32_t> labels;
  Spool<float> features;
  for (Fields fields; lines.next_words(fields, '\0', tab);) {
    if (fields.size() < 2 || !fields[1].starts_with(label))
      throw InputError("{}: the id is not followed by label=CLASS; copy the file again", place());
    add_new_node(ids, fields[0], place);
    labels.push_back(classes.number_of(fields[1].substr(label.size()), place));
    std::vector<float> row(words.size());
    for (const std::string_view field : std::span(fields).subspan(2)) {
      if (field.starts_with("summary=")) continue;
      const std::size_t equals = field.rfind('=');
      const Count column = words.find(field.substr(0, equals));
      if (column == IdIndex::absent || equals == std::string_view::npos) {
        throw InputError("{}: {} is not WORD=VALUE for a word of line 2; copy the file again",
                         place(), quote(field));
      }
      row[column] = parse_feature(field.substr(equals + 1), place);
    }
    features.append(row);
  }
  set_named_nodes(dataset, ids, classes, std::move(labels), notify);
  dataset.features = stored_features(words.size(), std::move(features));
  return ids;
}

RawDataset read_pubmed(Source& source, const ImportOptions& options, const Notify& notify) {
  constexpr std::string_view paper = "paper:";
  const std::string papers = source.require({".paper.tab"}, pubmed_name);
  LineReader lines(source.file(source.require({".cites.tab"}, pubmed_name)));
  const Place place = [&] { return lines.place(); };
  RawDataset raw;
  const IdIndex ids = read_papers(source.file(papers), options.labels, raw.dataset, notify);
  DanglingEdges dangling(options.drop_dangling, papers);
  Fields fields;
  for (Count line = 0; lines.next_words(fields, '\0', tab); ++line) {
    const bool link =
        fields.size() == 4 && fields[1].starts_with(paper) && fields[3].starts_with(paper);
    if (!link && line < 2) continue;
    if (!link)
      throw InputError("{}: fields 2 and 4 are not paper:ID; copy the file again", place());
    add_edge_between(ids, fields[1].substr(paper.size()), fields[3].substr(paper.size()), raw.edges,
                     dangling, place);
  }
  dangling.settle(raw.edges, ids, notify);
  return raw;
}

}  // namespace

const Format pubmed_format{pubmed_name,
                           [](const Source& source) {
                             return source.has({".paper.tab", ".cites.tab"});
                           },
                           read_pubmed, true};

}  // namespace halognn
