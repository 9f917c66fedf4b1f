#pragma once

#include <chrono>
#include <compare>
#include <memory>
#include <string>
#include <utility>

namespace consul_sync {

using Duration = std::chrono::nanoseconds;
using TimePoint = std::chrono::steady_clock::time_point;

/// Text that names one kind of thing, and cannot be passed as the name of another kind.
template <class Tag>
class Id {
 public:
  Id() = default;
  Id(std::string text) : text_(std::move(text)) {}
  Id(const char* text) : text_(text) {}

  [[nodiscard]] const std::string& str() const { return text_; }
  [[nodiscard]] bool empty() const { return text_.empty(); }

  bool operator==(const Id&) const = default;
  std::strong_ordering operator<=>(const Id& other) const { return text_.compare(other.text_) <=> 0; }

 private:
  std::string text_;
};

using ServiceId = Id<struct ServiceIdTag>;
using CheckId = Id<struct CheckIdTag>;
using WorkloadId = Id<struct WorkloadIdTag>;
using NodeName = Id<struct NodeNameTag>;
/// Whose services these are. A service that carries another owner, or none, is never touched.
using Owner = Id<struct OwnerTag>;

/// A token or password. It has no conversion to text, so it cannot be printed by accident.
class Secret {
 public:
  Secret() = default;
  explicit Secret(std::string text) : text_(std::move(text)) {}

  [[nodiscard]] const std::string& reveal() const { return text_; }
  [[nodiscard]] bool empty() const { return text_.empty(); }

  bool operator==(const Secret&) const = default;

 private:
  std::string text_;
};

/// An optional value kept on the heap, for parts that are large and rare, or recursive. Copies are deep.
template <class T>
class Boxed {
 public:
  Boxed() = default;
  Boxed(T value) : value_(std::make_unique<T>(std::move(value))) {}
  Boxed(const Boxed& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
  Boxed(Boxed&&) noexcept = default;
  Boxed& operator=(Boxed other) noexcept {
    value_.swap(other.value_);
    return *this;
  }
  ~Boxed() = default;

  explicit operator bool() const { return value_ != nullptr; }
  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return value_.get(); }
  const T* operator->() const { return value_.get(); }

  bool operator==(const Boxed& other) const {
    return value_ && other ? *value_ == *other : !value_ && !other;
  }

 private:
  std::unique_ptr<T> value_;
};

}  // namespace consul_sync
