#pragma once

namespace consul_sync {

/// The base of a class with virtual functions. An object of such a class is never copied.
struct Interface {
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  virtual ~Interface() = default;
};

}  // namespace consul_sync
