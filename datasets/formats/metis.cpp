// METIS's graph file: a header, then a line of neighbours for each node, counted from 1. A
// blank line is an isolated node.
#include "base/error.h"
#include "base/numbers.h"
#include "datasets/formats/format.h"
#include "datasets/input/line_reader.h"

namespace halognn {
namespace {

struct MetisHeader {
  std::string place;
  Count nodes;
  Count edges;
  Count node_fields;  // A node's size and weights, which come before its neighbours.
  bool weighted;
};

MetisHeader read_metis_header(LineReader& lines) {
  constexpr Count most_node_weights = 1 << 16;
  Fields fields;
  const bool any = lines.next_words(fields, '%');
  const auto number = [&](std::size_t at, Count absent) {
    return at < fields.size() ? parse_count(fields[at]).value_or(-1) : absent;
  };
  const Count code = number(2, 0);
  const bool known_code = code >= 0 && code <= 111 && code % 10 <= 1 && code / 10 % 10 <= 1;
  if (!any || fields.size() > 4 || number(0, -1) < 0 || number(1, -1) < 0 || !known_code ||
      number(3, 1) < 0 || number(3, 1) > most_node_weights) {
    throw InputError("{}: this is not a METIS header; give NODES EDGES [FORMAT [WEIGHTS]]",
                     lines.place());
  }
  return {lines.place(), number(0, 0), number(1, 0),
          code / 100 + code / 10 % 10 * std::max<Count>(number(3, 1), 1), code % 10 == 1};
}

void add_neighbours(const MetisHeader& header, GlobalId node, const Fields& fields,
                    bool keep_weights, EdgeList& edges, const Place& place) {
  const Count step = header.weighted ? 2 : 1;
  const Count listed = std::ssize(fields) - header.node_fields;
  if (listed < 0 || listed % step != 0) {
    throw InputError("{}: {} fields do not fit the header's format; correct one or the other",
                     place(), fields.size());
  }
  for (Count at = header.node_fields; at < std::ssize(fields); at += step) {
    const Count neighbour = parse_count(fields[at]).value_or(0);
    if (const Count most = std::min(header.nodes, max_nodes); neighbour < 1 || neighbour > most)
      throw InputError("{}: {} is not a node; use 1 to {}", place(), quote(fields[at]), most);
    edges.add(node, neighbour - 1);
    if (header.weighted && keep_weights)
      edges.data.weights.push_back(parse_weight(fields[at + 1], place));
  }
}

RawDataset read_metis(Source& source, const ImportOptions& options, const Notify& notify) {
  LineReader lines(source.file(source.require({".graph", ".metis"}, "METIS")));
  const Place place = [&] { return lines.place(); };
  const MetisHeader header = read_metis_header(lines);
  RawDataset raw;
  Count nodes = 0;
  Fields fields;
  while (const auto line = lines.next()) {
    split_words(*line, fields);
    if (fields.empty() ? nodes == header.nodes : fields[0].starts_with('%')) continue;
    if (nodes == header.nodes) {
      throw InputError(
          "{}: there are more lines than the header's {} nodes; a blank line counts as one",
          place(), header.nodes);
    }
    add_neighbours(header, nodes++, fields, !options.drop_weights, raw.edges, place);
  }
  // Editors drop blank lines at the end, which are isolated nodes. The count of edges shows whether
  // any other line is missing.
  const bool whole = raw.edges.size() % 2 == 0 && raw.edges.size() / 2 == header.edges;
  if (!whole || (nodes < header.nodes && header.node_fields > 0)) {
    throw InputError(
        "{}: {} nodes and {} edges are promised, but {} lines list {} neighbours; list each edge "
        "at both ends, or copy the file again",
        header.place, header.nodes, header.edges, nodes, raw.edges.size());
  }
  require_plausible_nodes(header.nodes, nodes, header.place);
  if (nodes < header.nodes)
    notify(fmt::format("the last {} node(s) have no line, and are isolated", header.nodes - nodes));
  if (header.node_fields > 0)
    notify("the nodes' sizes and weights, which steer METIS, are no features");
  raw.dataset.nodes = nodes_counted_from_one(header.nodes);
  return raw;
}

}  // namespace

const Format metis_format{"a METIS graph",
                          [](const Source& source) {
                            return source.has({".graph", ".metis"});
                          },
                          read_metis};

}  // namespace halognn
