// With HALOGNN_TEST_SERVER set to a device, the last rank serves it, and the others run the tests.
#include <gtest/gtest.h>

#include "comm/device_link.h"
#include "comm/mpi/mpi_session.h"
#include "remote/remote_device.h"
#include "remote/server.h"
#include "tests/support/mpi_test.h"
#include "tests/support/test_device.h"

namespace halognn {
namespace {

Job* test_job = nullptr;

int run_tests_or_serve() {
  const MpiSession mpi(find_launch(), {.on_stall = [](const std::string& cause) {
                         std::fputs(cause.c_str(), stderr);
                         MpiSession::abort(1);
                       }});
  const char* served = std::getenv("HALOGNN_TEST_SERVER");
  const bool is_last = mpi.world().rank() + 1 == mpi.world().size();
  Job job(mpi.world(), served == nullptr ? Role::local : is_last ? Role::server : Role::client);
  if (!job.clients().empty()) {
    serve(mpi.world(), job.clients(), {device_named(served)}, 0);
    return 0;
  }
  test_job = &job;
  return RUN_ALL_TESTS();
}

}  // namespace

Communicator& world() { return test_job->own_side(); }

Connection* server_connection() {
  return std::getenv("HALOGNN_TEST_SERVER") == nullptr ? nullptr : &test_job->connection();
}

std::unique_ptr<Device> rank_device(Precision precision, GpuMath math) {
  if (Connection* connection = server_connection()) return open_remote_device(*connection);
  DeviceOptions options = test_options(world().rank());
  options.precision = precision;
  options.gpu_math = math;
  std::unique_ptr<Device> device = open_device(options, world().rank());
  // As if the ranks shared a GPU, so that only "nccl" is linked.
  link_devices(world(), *device, options.gpu_exchange, true);
  return device;
}

}  // namespace halognn

// NOLINTNEXTLINE(bugprone-exception-escape): it prints its cause and ends the job.
int main(int argc, char** argv) {
  GTEST_FLAG_SET(brief, halognn::find_launch().rank != 0);
  testing::InitGoogleTest(&argc, argv);
  return halognn::run_tests_or_serve();
}
