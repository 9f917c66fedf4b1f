#include "target/catalog/writer_lock.h"

#include <tuple>

#include <fmt/format.h>

#include "model/ids.h"

namespace consul_sync::catalog {
namespace {

using namespace std::chrono_literals;

// This is the shortest TTL that Consul allows by default. It ends a session after twice that, so a standby
// takes over within 20 s and the lock delay.
constexpr Duration session_ttl = 10s;
constexpr Duration lock_delay = 1s;

constexpr Duration between_calls = 1s;
constexpr Duration while_lock_is_free = 400ms;

Error with_acl_advice(Error error) {
  if (error.kind == Error::Kind::denied) {
    error.message +=
        R"(; the token needs the ACL rules key_prefix "consul-sync/" { policy = "write" } and session_prefix "" { policy = "write" })";
  }
  return error;
}

}  // namespace

std::string key_prefix_of(const Owner& owner) {
  return fmt::format("consul-sync/catalog/{}/", hash_of({owner.str()}));
}

std::string writer_key_of(const Owner& owner) { return key_prefix_of(owner) + "writer"; }

Result<std::optional<std::string>> find_writer(consul::CatalogApi& api, const Owner& owner) {
  return api.read_lock(writer_key_of(owner)).map([](const consul::LockEntry& lock) {
    return lock.session.empty() ? std::nullopt : std::optional{lock.value};
  });
}

WriterLock::WriterLock(const Owner& owner, std::string description)
    : description_(std::move(description)), state_{.fence = {writer_key_of(owner)}} {}

Duration WriterLock::advance(consul::CatalogApi& api, bool may_take) {
  const auto result = keep_session(api).and_then([&] { return follow_lock(api, may_take); });
  state_.error = result ? std::nullopt : std::optional{with_acl_advice(result.error())};
  if (!result) state_.writer.reset();
  return result && !state_.writer ? while_lock_is_free : between_calls;
}

Result<> WriterLock::keep_session(consul::CatalogApi& api) {
  if (!session_.empty()) {
    auto renewed = api.renew_session(session_);
    if (renewed || renewed.error().kind != Error::Kind::not_found) return renewed;
    session_.clear();
    state_.is_ours = false;
  }
  return api.create_session(session_ttl, lock_delay).map([&](std::string&& id) { session_ = std::move(id); });
}

Result<> WriterLock::follow_lock(consul::CatalogApi& api, bool may_take) {
  auto lock = api.read_lock(state_.fence.key);
  if (!lock) return fail(lock.error());
  state_.is_ours = lock->session == session_;
  if (lock->session.empty() && may_take) {
    const auto acquired = api.acquire({state_.fence.key, session_}, description_);
    if (!acquired) return fail(acquired.error());
    if (*acquired) *lock = {session_, description_};
    state_.is_ours = *acquired;
  }
  state_.writer = lock->session.empty() ? std::nullopt : std::optional{lock->value};
  if (state_.is_ours) state_.fence.session = session_;
  return {};
}

void WriterLock::release(consul::CatalogApi& api) {
  if (session_.empty()) return;
  // The end of a session would start the lock delay, and a release does not.
  if (!state_.is_ours || api.release({state_.fence.key, session_}))
    std::ignore = api.destroy_session(session_);
  session_.clear();
  state_.is_ours = false;
}

}  // namespace consul_sync::catalog
