#include "tests/support/expect.h"
#include "tests/support/mpi_test.h"

namespace halognn {
namespace {

TEST(Communicator, OneRanksErrorReachesAll) {
  try {
    world().together([] {
      if (world().rank() == world().size() - 1) throw InputError("only the last rank");
    });
    ADD_FAILURE() << "nothing was thrown";
  } catch (const SharedError& error) {
    EXPECT_STREQ(error.what(), "only the last rank");
    EXPECT_TRUE(error.from_input());
  }
}

TEST(Communicator, GathersUnequalAndEmptyLists) {
  const auto all = world().gather(std::vector<Count>(world().rank() * 1000, world().rank()));
  EXPECT_EQ(std::ssize(all), world().is_root() ? world().size() : 0);
  for (Count rank = 0; rank < std::ssize(all); ++rank)
    EXPECT_EQ(all[rank], std::vector<Count>(rank * 1000, rank));
}

TEST(Communicator, SumsPast32Bits) {
  std::vector<Count> values{Count{1} << 40};
  world().sum(values);
  EXPECT_EQ(values[0], world().size() << 40);
}

}  // namespace
}  // namespace halognn
