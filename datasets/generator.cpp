#include "datasets/generator.h"

#include <cmath>

#include "base/error.h"
#include "base/machine.h"
#include "base/random.h"
#include "graph/direction.h"

namespace halognn {
namespace {

enum class Stream { layout, edges, labels, centres, features };

constexpr double degree_spread = 1.15;  // Both are the sigma of a log-normal.
constexpr double community_spread = 0.7;
constexpr double label_noise = 0.1;
constexpr Count edges_per_stream = 1 << 16;
constexpr int most_edge_rounds = 200;

struct Range {
  Count begin;
  Count end;
};

// Vertices lie on a line, grouped by class and within it by community.
struct Layout {
  std::vector<GlobalId> vertex_at;
  std::vector<double> mass_before;  // Running sum of expected degrees along the line.
  std::vector<Count> community_at;
  std::vector<Range> communities;
  std::vector<Count> class_of_community;
  std::vector<Range> classes;

  [[nodiscard]] Count draw(Range range, Random& random) const {
    const double low = mass_before[range.begin];
    const double mass = low + random.uniform() * (mass_before[range.end] - low);
    const auto start = mass_before.begin();
    return std::upper_bound(start + range.begin + 1, start + range.end, mass) - start - 1;
  }
};

void check_shape(const GraphShape& shape) {
  const auto nodes = static_cast<double>(shape.nodes);
  const auto edges = static_cast<double>(shape.edges);
  if (shape.nodes < shape.classes) {
    throw InputError("{} nodes cannot hold {} classes; raise --scale or --nodes", shape.nodes,
                     shape.classes);
  }
  if (edges > nodes * (nodes - 1) / 2) {
    throw InputError(
        "{} edges would join over half of all pairs of {} nodes; raise --scale or "
        "--nodes, or lower --edges",
        shape.edges, shape.nodes);
  }
  const double needed = 20 * edges + nodes * (64 + 4 * static_cast<double>(shape.features));
  const double memory = physical_memory_bytes();
  if (needed > memory) {
    throw InputError(
        "{} nodes and {} edges need about {:.0f} GiB, and this machine has {:.0f}; "
        "lower --scale",
        shape.nodes, shape.edges, needed / gibibyte, memory / gibibyte);
  }
}

Layout lay_out(const GraphShape& shape, Random random) {
  Layout layout{.vertex_at = random.permutation(shape.nodes), .mass_before = {0}};
  for (Count at = 0; at < shape.nodes; ++at) {
    layout.mass_before.push_back(layout.mass_before.back() +
                                 std::exp(degree_spread * random.normal()));
  }
  for (Count label = 0; label < shape.classes; ++label) {
    const Range range{shape.nodes * label / shape.classes,
                      shape.nodes * (label + 1) / shape.classes};
    layout.classes.push_back(range);
    for (Count begin = range.begin; begin < range.end;) {
      const double size = static_cast<double>(shape.community_size) *
                          std::exp(community_spread * (random.normal() - community_spread / 2));
      const Count end = std::min<Count>(range.end, begin + 1 + std::llround(size));
      layout.community_at.resize(end, std::ssize(layout.communities));
      layout.communities.push_back({begin, end});
      layout.class_of_community.push_back(label);
      begin = end;
    }
  }
  return layout;
}

using Pair = std::pair<GlobalId, GlobalId>;  // The smaller id first.

Pair draw_pair(const GraphShape& shape, const Layout& layout, Random& random) {
  const Range everywhere{0, shape.nodes};
  const Count from = layout.draw(everywhere, random);
  const Count community = layout.community_at[from];
  const double reach = random.uniform();
  Range range = everywhere;
  if (reach < shape.within_community) {
    range = layout.communities[community];
  } else if (reach < shape.within_community + shape.within_class) {
    range = layout.classes[layout.class_of_community[community]];
  }
  return std::minmax(layout.vertex_at[from], layout.vertex_at[layout.draw(range, random)]);
}

// Holds each pair once. Repeats and loops are drawn again, until few enough are missing.
Graph draw_pairs(const GraphShape& shape, const Layout& layout, std::uint64_t key) {
  const Count wanted = shape.edges / 2;
  Graph half{.offsets = std::vector<Count>(shape.nodes + 1)};
  for (int round = 0; round < most_edge_rounds && wanted - half.size() > wanted / 1000; ++round) {
    const Count missing = wanted - half.size();
    std::vector<Pair> drawn(missing);
#pragma omp parallel for schedule(static)
    for (Count first = 0; first < missing; first += edges_per_stream) {
      Random random(derive_key(key, round, first));
      for (Count at = first; at < std::min(missing, first + edges_per_stream); ++at) {
        drawn[at] = draw_pair(shape, layout, random);
      }
    }
    half = group_by_row<GlobalId>(shape.nodes, [&](auto emit) {
      half.for_each(emit);
      for (const auto& [low, high] : drawn) {
        if (low != high) emit(low, high);
      }
    });
    half.merge_repeats();
  }
  return half;
}

// Each feature row is its class's centre under noise that hides it, so the edges matter.
DenseMatrix draw_features(const GraphShape& shape, const std::vector<Count>& true_classes,
                          std::uint64_t seed) {
  const Count width = shape.features;
  const double centre_scale = 1 / std::sqrt(static_cast<double>(width));
  std::vector<double> centres(shape.classes * width);
  Random centre_random(derive_key(seed, Stream::centres));
  for (double& value : centres) value = centre_scale * centre_random.normal();

  DenseMatrix features{width, std::vector<float>(shape.nodes * width)};
#pragma omp parallel for schedule(static)
  for (GlobalId vertex = 0; vertex < shape.nodes; ++vertex) {
    Random random(derive_key(seed, Stream::features, vertex));
    for (Count column = 0; column < width; ++column) {
      features.values[vertex * width + column] =
          static_cast<float>(centres[true_classes[vertex] * width + column] + random.normal());
    }
  }
  return features;
}

NodeData draw_nodes(const GraphShape& shape, const Layout& layout, std::uint64_t seed) {
  std::vector<Count> true_classes(shape.nodes);
  for (Count at = 0; at < shape.nodes; ++at) {
    true_classes[layout.vertex_at[at]] = layout.class_of_community[layout.community_at[at]];
  }
  NodeData nodes = NodeData::blank(shape.nodes);
  nodes.features = draw_features(shape, true_classes, seed);
  Random random(derive_key(seed, Stream::labels));
  const std::vector<Count> places = random.permutation(shape.nodes);
  for (GlobalId vertex = 0; vertex < shape.nodes; ++vertex) {
    const bool noisy = random.uniform() < label_noise;
    nodes.labels[vertex] =
        narrow<std::int32_t>(noisy ? random.below(shape.classes) : true_classes[vertex]);
    const double place = ratio(places[vertex], shape.nodes);
    const Split held_out =
        place < shape.train_share + shape.valid_share ? Split::valid : Split::test;
    nodes.add_to(place < shape.train_share ? Split::train : held_out, vertex);
  }
  return nodes;
}

}  // namespace

const std::map<std::string, GraphShape>& known_shapes() {
  // Sizes are those of the Open Graph Benchmark (Hu et al. 2020) and of DistGNN's dataset table.
  static const std::map<std::string, GraphShape> shapes{
      {"arxiv", {169'343, 2'315'598, 128, 40, 0.537, 0.176, 200, 0.55, 0.27}},
      {"reddit", {232'965, 114'615'892, 602, 41, 0.659, 0.102, 2500, 0.60, 0.23}},
      {"products", {2'449'029, 123'718'280, 100, 47, 0.080, 0.016, 400, 0.70, 0.24}},
      {"proteins", {8'745'542, 1'309'240'502, 128, 256, 0.5, 0.2, 1000, 0.90, 0.08}},
      {"papers", {111'059'956, 1'615'685'872, 128, 172, 0.011, 0.001, 200, 0.55, 0.27}},
  };
  return shapes;
}

GraphShape scaled(GraphShape shape, double scale) {
  const auto times = [&](Count count) {
    return std::llround(std::min(static_cast<double>(count) * scale, 0x1p62));
  };
  shape.nodes = times(shape.nodes);
  shape.edges = times(shape.edges);
  return shape;
}

Dataset generate_dataset(const GraphShape& shape, std::uint64_t seed) {
  check_shape(shape);
  const Layout layout = lay_out(shape, Random(derive_key(seed, Stream::layout)));
  Graph graph = undirected(draw_pairs(shape, layout, derive_key(seed, Stream::edges)));
  return {std::move(graph), draw_nodes(shape, layout, seed), numbered_names(shape.classes)};
}

}  // namespace halognn
