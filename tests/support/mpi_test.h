// For tests that run on every rank. They use EXPECT: an ASSERT on one rank would strand the rest.
#pragma once

#include "comm/communicator.h"

namespace halognn {

Communicator& world();

}  // namespace halognn
