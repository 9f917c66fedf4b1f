#include "target/catalog/writer_lock.h"

#include <fmt/format.h>

#include "model/ids.h"

namespace consul_sync::catalog {
namespace {

using namespace std::chrono_literals;

// This is the shortest TTL that Consul allows. It ends a session after twice that, so a standby takes over
// within 20 s and the lock delay.
constexpr Duration session_ttl = 10s;
constexpr Duration lock_delay = 1s;

constexpr Duration between_renewals = 2s;
constexpr Duration between_attempts = 400ms;
constexpr Duration after_failure = 1s;

Error with_acl_advice(Error error) {
  if (error.kind == Error::Kind::denied) {
    error.message +=
        R"(; the token needs the ACL rules key_prefix "consul-sync/" { policy = "write" } and session_prefix "" { policy = "write" })";
  }
  return error;
}

}  // namespace

std::string writer_key_of(const Owner& owner) {
  return fmt::format("consul-sync/catalog/{}/writer", hash_of({owner.str()}));
}

Result<std::optional<std::string>> find_writer(consul::CatalogApi& api, const Owner& owner) {
  return api.read_lock(writer_key_of(owner)).map([](const consul::LockEntry& lock) {
    return lock.session.empty() ? std::nullopt : std::optional{lock.value};
  });
}

WriterLock::WriterLock(const Owner& owner, std::string description)
    : description_(std::move(description)), state_{.fence = {writer_key_of(owner)}} {}

Duration WriterLock::advance(consul::CatalogApi& api) {
  const auto result = take_part(api);
  state_.error = result ? std::nullopt : std::optional{with_acl_advice(result.error())};
  if (!result) state_.writer.reset();
  return !result ? after_failure : state_.is_ours ? between_renewals : between_attempts;
}

Result<> WriterLock::take_part(consul::CatalogApi& api) {
  if (auto renewed = session_.empty() ? Result<>{} : api.renew_session(session_); !renewed) {
    if (renewed.error().kind != Error::Kind::not_found) return renewed;
    session_.clear();
    state_.is_ours = false;
  }
  const auto lock = api.read_lock(state_.fence.key);
  if (!lock) return fail(lock.error());
  state_.is_ours = !session_.empty() && lock->session == session_;
  state_.writer = lock->session.empty() ? std::nullopt : std::optional{lock->value};

  if (lock->session.empty()) {
    if (auto tried = try_to_acquire(api); !tried) return tried;
  } else if (!state_.is_ours && !session_.empty()) {
    std::ignore = api.destroy_session(std::exchange(session_, {}));
  }
  if (state_.is_ours) state_.fence.session = session_;
  return {};
}

Result<> WriterLock::try_to_acquire(consul::CatalogApi& api) {
  if (session_.empty()) {
    auto created = api.create_session(session_ttl, lock_delay);
    if (!created) return fail(created.error());
    session_ = std::move(*created);
  }
  return api.acquire({state_.fence.key, session_}, description_).map([&](bool acquired) {
    state_.is_ours = acquired;
    if (acquired) state_.writer = description_;
  });
}

void WriterLock::release(consul::CatalogApi& api) {
  if (session_.empty()) return;
  // The end of a session would start the lock delay, and a release does not.
  if (api.release({state_.fence.key, session_})) std::ignore = api.destroy_session(session_);
  session_.clear();
  state_.is_ours = false;
}

}  // namespace consul_sync::catalog
