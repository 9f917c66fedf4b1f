#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <type_traits>

#include "consul_sync/result.h"

namespace consul_sync {

/// Calls code that the library's user may have written, and returns an exception as an error. `call` returns
/// a `Result`, and `who` names the code in the message.
template <class Call>
std::invoke_result_t<Call> catching(std::string_view who, Call call) {
  const auto failure = [&](const std::string& detail) {
    return fail(Error::Kind::agent_fault, std::string{who} + " threw an exception" + detail);
  };
  try {
    return call();
  } catch (const std::exception& exception) {
    return failure(std::string{": "} + exception.what());
  } catch (...) {
    return failure("");
  }
}

}  // namespace consul_sync
