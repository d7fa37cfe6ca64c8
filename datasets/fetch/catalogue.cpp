#include "datasets/fetch/catalogue.h"

#include <array>

namespace halognn {

std::span<const CatalogueEntry> catalogue() {
  static constexpr std::array<CatalogueEntry, 9> entries{{
      {"cora", "https://github.com/shchur/gnn-benchmark/raw/master/data/npz/cora.npz", 2'708, 5'429,
       1'433, false, false},
      {"citeseer", "https://github.com/shchur/gnn-benchmark/raw/master/data/npz/citeseer.npz",
       3'312, 4'715, 3'703, false, false},
      {"pubmed", "https://linqs-data.soe.ucsc.edu/public/Pubmed-Diabetes.tgz", 19'717, 44'338, 500,
       false, false},
      {"reddit", "https://data.dgl.ai/dataset/reddit.zip", 232'965, 114'615'892, 602, false, true},
      {"ogbn-arxiv", "https://snap.stanford.edu/ogb/data/nodeproppred/arxiv.zip", 169'343,
       1'166'243, 128, false, true},
      {"ogbn-products", "https://snap.stanford.edu/ogb/data/nodeproppred/products.zip", 2'449'029,
       61'859'140, 100, false, true},
      {"ogbn-proteins", "https://snap.stanford.edu/ogb/data/nodeproppred/proteins.zip", 132'534,
       39'561'252, 8, false, true},
      {"ogbn-papers100M", "https://snap.stanford.edu/ogb/data/nodeproppred/papers100M-bin.zip",
       111'059'956, 1'615'685'872, 128, false, true},
      {"proteins",
       "https://portal.nersc.gov/project/m1982/GNN/"
       "subgraph3_iso_vs_iso_30_70length_ALL.m100.propermm.mtx",
       8'745'542, 1'309'240'502, 128, true, true},
  }};
  return entries;
}

}  // namespace halognn
