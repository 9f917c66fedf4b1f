#include "plan/action.h"

namespace consul_sync {

const Service& service_of(const Action& action) {
  return std::visit([](const auto& alternative) -> const Service& { return alternative.service; }, action);
}

}  // namespace consul_sync
