#pragma once

#include <optional>
#include <utility>

#include "consul_sync/result.h"

namespace consul_sync {

/// The failures of one thing since it last worked.
class FailureHistory {
 public:
  void add(Error error) {
    of_this_kind_ = last_ && last_->kind == error.kind ? of_this_kind_ + 1 : 0;
    repeats_ = last_ == error ? repeats_ + 1 : 0;
    earlier_ = last_ ? earlier_ + 1 : 0;
    last_ = std::move(error);
  }

  /// Forgets the failures, and returns whether there were any.
  bool end() { return std::exchange(last_, {}).has_value(); }

  [[nodiscard]] const std::optional<Error>& last() const { return last_; }

  // These count the failures before the last one: all of them, those in a row with its kind, and those in a
  // row with its kind and its message.
  [[nodiscard]] int earlier() const { return earlier_; }
  [[nodiscard]] int earlier_of_this_kind() const { return of_this_kind_; }
  [[nodiscard]] int repeats() const { return repeats_; }

 private:
  std::optional<Error> last_;
  int earlier_{};
  int of_this_kind_{};
  int repeats_{};
};

}  // namespace consul_sync
