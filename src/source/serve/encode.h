#pragma once

#include <optional>
#include <vector>

#include "consul_sync/jobspec.h"
#include "consul_sync/registrar.h"
#include "source/serve/request.h"

// The JSON of what the methods return. docs/embedding.md lists the keys.

namespace consul_sync::source::serve {

Json encode(const Event& event);
Json encode(const ServiceStatus& status);
/// Only the names and IDs.
Json encode(const Service& service);
Json encode(const jobspec::Task& task);
Json encode(const Error& error);
Json encode(const WriterStatus& status);

template <class T>
Json encode(const std::optional<T>& value) {
  return value ? encode(*value) : Json();
}

template <class T>
Json encode(const std::vector<T>& values) {
  auto list = Json::array();
  for (const auto& value : values) list.push_back(encode(value));
  return list;
}

}  // namespace consul_sync::source::serve
