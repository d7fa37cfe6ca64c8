// A model whose layers are all of one type.
#pragma once

#include "model/architecture.h"

namespace halognn {

inline Architecture stack_of(const std::string& type, Count depth, Count hidden, Count features,
                             Count classes, float dropout = 0.5F) {
  return uniform_architecture({type, hidden, dropout}, depth, features, classes);
}

}  // namespace halognn
