#include <gtest/gtest.h>

#include "comm/mpi_session.h"
#include "tests/support/mpi_test.h"

namespace {

halognn::Communicator* all_ranks = nullptr;

}  // namespace

halognn::Communicator& halognn::world() { return *all_ranks; }

int main(int argc, char** argv) {
  const halognn::MpiSession mpi;
  all_ranks = &mpi.world();
  GTEST_FLAG_SET(brief, !all_ranks->is_root());
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
