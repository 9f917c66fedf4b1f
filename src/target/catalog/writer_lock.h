#pragma once

#include <optional>
#include <string>

#include "consul/catalog_api.h"

namespace consul_sync::catalog {

/// How the owner's keys begin. It has a hash, because an owner can be any text.
std::string key_prefix_of(const Owner& owner);
/// The key whose lock the owner's writer holds.
std::string writer_key_of(const Owner& owner);

/// Returns how the owner's writer describes itself, or nothing if there is no writer.
Result<std::optional<std::string>> find_writer(consul::CatalogApi& api, const Owner& owner);

/// Takes part in the election of one writer among an owner's processes. It has no thread and no clock.
///
/// A process can believe that it is the writer when it no longer is, as after a pause. That is safe, because
/// the fence makes Consul refuse its transactions.
class WriterLock {
 public:
  struct State {
    bool is_ours{};
    std::optional<std::string>
        writer{};  ///< Who holds the lock. It is unset if no one does, or that is unknown.
    std::optional<Error> error{};
    consul::Fence fence{};  ///< It names the last session with which we held the lock.

    [[nodiscard]] std::optional<std::string> writer_session() const {
      return is_ours ? std::optional{fence.session} : std::nullopt;
    }
  };

  /// `description` tells an operator which process this is.
  WriterLock(const Owner& owner, std::string description);

  /// Renews the session, and takes the lock if it is free and `may_take` is set. Returns how long to wait
  /// before the next call.
  Duration advance(consul::CatalogApi& api, bool may_take = true);
  /// Gives the lock up, so that a standby need not wait for the session to end.
  void release(consul::CatalogApi& api);

  [[nodiscard]] const State& state() const { return state_; }
  /// A standby has a session too. There is one after each `advance` that leaves no error.
  [[nodiscard]] const std::string& session() const { return session_; }

 private:
  Result<> keep_session(consul::CatalogApi& api);
  Result<> follow_lock(consul::CatalogApi& api, bool may_take);

  std::string description_;
  std::string session_;  // It is empty while we have none.
  State state_;
};

}  // namespace consul_sync::catalog
