halognn_library(dense
  SOURCES adam.cpp cpu/elementwise.cpp cpu/packed_matrix.cpp
          cpu/picked_rows.cpp cpu/products.cpp cpu/short_products.cpp
          cpu/tile.cpp cpu/tiled_products.cpp cpu/weight_layout.cpp cpu/wire_coding.cpp
          reference.cpp
  SIMD_SOURCES cpu/block_kernels.cpp cpu/classification.cpp cpu/norm_passes.cpp cpu/packing.cpp
               cpu/row_passes.cpp cpu/tile_passes.cpp
  PUBLIC halognn_base
  PRIVATE DNNL::dnnl)
# Setting errno would keep Adam's square root from vectorising.
target_compile_options(halognn_dense PRIVATE -fno-math-errno)
