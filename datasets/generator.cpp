#include "datasets/generator.h"

#include <omp.h>
#include <cmath>

#include "base/error.h"
#include "base/memory/budget.h"
#include "base/random.h"
#include "graph/direction.h"
#include "graph/edge_sorter.h"

namespace halognn {
namespace {

enum class Stream { layout, edges, labels, centres, features, types };

constexpr double degree_spread = 1.15;  // Both are the sigma of a log-normal.
constexpr double community_spread = 0.7;
constexpr double label_noise = 0.1;  // The share of labels that are random.
// Each such run of edges has its own random numbers, whichever thread draws it.
constexpr Count edges_per_stream = 1 << 16;
constexpr int most_edge_rounds = 200;

struct Range {
  Count begin;
  Count end;
};

// Vertices lie on a line, grouped by class and within it by community.
struct VertexLine {
  std::vector<PackedId> vertex_at;
  std::vector<double> mass_before;  // Running sum of expected degrees along the line.
  std::vector<PackedId> community_at;
  std::vector<Range> communities;
  std::vector<Count> class_of_community;
  std::vector<Range> classes;

  // For equal steps of mass, a place at or before the one that has it.
  std::vector<PackedId> guide;

  [[nodiscard]] Count step_of(double mass) const {
    return static_cast<Count>(mass / mass_before.back() * static_cast<double>(vertex_at.size()));
  }

  // Draws a place in each range, by mass. Each loop's cache misses overlap.
  [[nodiscard]] std::vector<Count> draw(const std::vector<Range>& ranges,
                                        std::vector<double> uniforms) const {
    constexpr Count lookahead = 16;
    const Count count = std::ssize(ranges);
    std::vector<double>& masses = uniforms;
    std::vector<Count> places(count);
    for (Count at = 0; at < count; ++at) {
      const double low = mass_before[ranges[at].begin];
      masses[at] = low + uniforms[at] * (mass_before[ranges[at].end] - low);
    }
    for (Count at = 0; at < count; ++at) places[at] = guide[step_of(masses[at])];
    for (Count at = 0; at < count; ++at) {
      __builtin_prefetch(&mass_before[places[std::min(at + lookahead, count - 1)] + 1]);
      Count place = std::max(places[at], ranges[at].begin);
      while (place + 1 < ranges[at].end && mass_before[place + 1] <= masses[at]) ++place;
      places[at] = place;
    }
    return places;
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
  constexpr Count node_bytes = 64;
  require_memory(shape.nodes, node_bytes, fmt::format("{} nodes", shape.nodes),
                 "lower --scale or --nodes");
  require_memory(shape.classes * shape.features, sizeof(double),
                 fmt::format("the centres of {} classes", shape.classes),
                 "lower --classes or --features");
  if (shape.nodes > max_nodes)
    throw InputError("{} nodes are over the limit of {}; lower --scale", shape.nodes, max_nodes);
}

VertexLine lay_out(const GraphShape& shape, Random random) {
  VertexLine layout{.vertex_at = random.permutation<PackedId>(shape.nodes), .mass_before = {0}};
  layout.mass_before.reserve(shape.nodes + 1);
  layout.community_at.reserve(shape.nodes);
  layout.guide.reserve(shape.nodes + 1);
  for (Count at = 0; at < shape.nodes; ++at) {
    layout.mass_before.push_back(layout.mass_before.back() +
                                 std::exp(degree_spread * random.normal()));
  }
  for (Count at = 0; at < shape.nodes; ++at)
    layout.guide.resize(layout.step_of(layout.mass_before[at + 1]) + 1, static_cast<PackedId>(at));
  for (Count label = 0; label < shape.classes; ++label) {
    const Range range{shape.nodes * label / shape.classes,
                      shape.nodes * (label + 1) / shape.classes};
    layout.classes.push_back(range);
    for (Count begin = range.begin; begin < range.end;) {
      const double size = static_cast<double>(shape.community_size) *
                          std::exp(community_spread * (random.normal() - community_spread / 2));
      const Count end = std::min<Count>(range.end, begin + 1 + std::llround(size));
      layout.community_at.resize(end, narrow<PackedId>(layout.communities.size()));
      layout.communities.push_back({begin, end});
      layout.class_of_community.push_back(label);
      begin = end;
    }
  }
  return layout;
}

// Each runs from the larger id to the smaller. Loops are left out.
std::vector<Ends> draw_stream(const GraphShape& shape, const VertexLine& layout, Random random,
                              Count count) {
  std::vector<double> first(count);
  std::vector<double> reaches(count);
  std::vector<double> second(count);
  for (Count at = 0; at < count; ++at) {
    first[at] = random.uniform();
    reaches[at] = random.uniform();
    second[at] = random.uniform();
  }
  std::vector<Range> ranges(count, {0, shape.nodes});
  const std::vector<Count> from = layout.draw(ranges, std::move(first));
  std::vector<PackedId> communities(count);
  for (Count at = 0; at < count; ++at) communities[at] = layout.community_at[from[at]];
  for (Count at = 0; at < count; ++at) {
    if (reaches[at] < shape.within_community) {
      ranges[at] = layout.communities[communities[at]];
    } else if (reaches[at] < shape.within_community + shape.within_class) {
      ranges[at] = layout.classes[layout.class_of_community[communities[at]]];
    }
  }
  const std::vector<Count> to = layout.draw(ranges, std::move(second));
  std::vector<Ends> pairs(count);
  for (Count at = 0; at < count; ++at)
    pairs[at] = {layout.vertex_at[from[at]], layout.vertex_at[to[at]]};
  for (Ends& pair : pairs)
    pair = {std::max(pair.source, pair.destination), std::min(pair.source, pair.destination)};
  std::erase_if(pairs, [](Ends pair) { return pair.source == pair.destination; });
  return pairs;
}

EdgeList draw_round(const GraphShape& shape, const VertexLine& layout, std::uint64_t key,
                    Count count) {
  // A thread's stream takes a few megabytes.
  const Count at_once =
      std::clamp<Count>(MemoryBudget::spare_bytes() >> 24, 1, omp_get_max_threads());
  EdgeList drawn;
  for (Count start = 0; start < count; start += at_once * edges_per_stream) {
    std::vector<std::vector<Ends>> streams(
        std::min(at_once, divide_up(count - start, edges_per_stream)));
#pragma omp parallel for
    for (Count stream = 0; stream < std::ssize(streams); ++stream) {
      const Count first = start + stream * edges_per_stream;
      streams[stream] = draw_stream(shape, layout, Random(derive_key(key, first)),
                                    std::min(edges_per_stream, count - first));
    }
    for (const std::vector<Ends>& pairs : streams) drawn.ends.append(pairs);
  }
  return drawn;
}

// Holds each pair once. Repeats and loops are drawn again, until few enough are missing.
SpooledGraph draw_pairs(const GraphShape& shape, const VertexLine& layout, std::uint64_t key) {
  const Count wanted = shape.edges / 2;
  SpooledGraph half{.offsets = std::vector<Count>(shape.nodes + 1)};
  for (int round = 0; round < most_edge_rounds && wanted - half.size() > wanted / 1000; ++round) {
    const SpooledGraph drawn = sort_edges(
        draw_round(shape, layout, derive_key(key, round), wanted - half.size()), shape.nodes);
    half = united(half, drawn);
  }
  return half;
}

void draw_types(SpooledGraph& graph, Count types, std::uint64_t seed) {
  Random random(derive_key(seed, Stream::types));
  for (Count edge = 0; types > 0 && edge < graph.size(); ++edge)
    graph.data.types.push_back(narrow<std::int32_t>(random.below(types)));
}

// Each feature row is its class's centre under noise that hides it, so the edges matter.
FeatureStream draw_features(const GraphShape& shape, std::vector<std::int32_t> true_classes,
                            std::uint64_t seed) {
  const Count width = shape.features;
  const double centre_scale = 1 / std::sqrt(static_cast<double>(width));
  std::vector<double> centres(shape.classes * width);
  Random centre_random(derive_key(seed, Stream::centres));
  for (double& value : centres) value = centre_scale * centre_random.normal();

  return computed_features(
      shape.nodes, width,
      [width, seed, centres = std::move(centres), classes = std::move(true_classes)](
          GlobalId vertex, std::span<float> row) {
        Random random(derive_key(seed, Stream::features, vertex));
        for (Count column = 0; column < width; ++column)
          row[column] =
              static_cast<float>(centres[classes[vertex] * width + column] + random.normal());
      });
}

NodeData draw_nodes(const GraphShape& shape, const std::vector<std::int32_t>& true_classes,
                    std::uint64_t seed) {
  NodeData nodes = NodeData::blank(shape.nodes);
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
  // AM's types and training nodes are those of DGL's copy, which DistGNN uses.
  static const std::map<std::string, GraphShape> shapes{
      {"am", {881'680, 5'668'682, 1, 11, 0.00091, 0.0002, 200, 0.55, 0.27, 96}},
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
  const VertexLine layout = lay_out(shape, Random(derive_key(seed, Stream::layout)));
  std::vector<std::int32_t> true_classes(shape.nodes);
  for (Count at = 0; at < shape.nodes; ++at)
    true_classes[layout.vertex_at[at]] =
        narrow<std::int32_t>(layout.class_of_community[layout.community_at[at]]);
  SpooledGraph graph = undirected(draw_pairs(shape, layout, derive_key(seed, Stream::edges)));
  draw_types(graph, shape.edge_types, seed);
  return {.graph = std::move(graph),
          .nodes = draw_nodes(shape, true_classes, seed),
          .features = draw_features(shape, std::move(true_classes), seed),
          .class_names = numbered_names(shape.classes),
          .edge_type_names = numbered_names(shape.edge_types)};
}

}  // namespace halognn
