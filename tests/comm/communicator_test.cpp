#include <thread>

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
    EXPECT_THAT(error.what(), testing::EndsWith("only the last rank"));
    const std::string culprit = fmt::format("rank {} on ", world().size() - 1);
    EXPECT_EQ(std::string(error.what()).starts_with(culprit), world().size() > 1);
    EXPECT_TRUE(error.from_input());
  }
}

TEST(Communicator, GathersUnequalAndEmptyLists) {
  const auto all = world().gather(std::vector<Count>(world().rank() * 1000, world().rank()));
  EXPECT_EQ(std::ssize(all), world().is_root() ? world().size() : 0);
  for (Count rank = 0; rank < std::ssize(all); ++rank)
    EXPECT_EQ(all[rank], std::vector<Count>(rank * 1000, rank));
}

TEST(Communicator, MessagesTravelWhileNobodyWaits) {
  // Far past the size that MPI sends without a handshake.
  std::vector<Count> sent(1 << 20, world().rank());
  std::vector<Count> received(sent.size(), -1);
  const Count previous = (world().rank() + world().size() - 1) % world().size();
  const int tag = world().new_tag();
  const Transfer receiving =
      world().receive({{previous, std::as_writable_bytes(std::span(received))}}, tag);
  const Transfer sending = world().send(
      {{(world().rank() + 1) % world().size(), std::as_writable_bytes(std::span(sent))}}, tag);
  while (world().open_transfers() > 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  EXPECT_EQ(received.back(), previous);
}

TEST(Communicator, SumsPast32Bits) {
  std::vector<Count> values{Count{1} << 40};
  world().sum(values);
  EXPECT_EQ(values[0], world().size() << 40);
}

}  // namespace
}  // namespace halognn
