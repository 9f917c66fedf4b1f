#include "daemon/catalog_writer.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include "base/posix.h"
#include "base/quiet_thread.h"
#include "base/text.h"
#include "consul/client.h"
#include "target/catalog/catalog_target.h"
#include "target/catalog/writer_lock.h"

namespace consul_sync::daemon {
namespace {

using catalog::WriterLock;

/// The election's thread writes this, and the target and the listener read it.
class PublishedState {
 public:
  WriterLock::State get() {
    const std::scoped_lock lock{mutex_};
    return state_;
  }

  WriterLock::State exchange(const WriterLock::State& state) {
    const std::scoped_lock lock{mutex_};
    return std::exchange(state_, state);
  }

 private:
  std::mutex mutex_;
  WriterLock::State state_;
};

class Election {
 public:
  Election(const AgentConfig& config, const Owner& owner, EngineThreads& engine,
           std::shared_ptr<PublishedState> published, Log log)
      : config_(config),
        api_(std::make_unique<consul::Client>(config)),
        lock_(owner, fmt::format("process {} on {}", getpid(), own_host_name())),
        engine_(engine),
        published_(std::move(published)),
        log_(std::move(log)) {
    engine_.change([](Engine& changed) { changed.set_writer(false); });
    thread_ = quiet_thread([this] { run(); });
  }

  Election(const Election&) = delete;
  Election& operator=(const Election&) = delete;

  ~Election() {
    {
      const std::scoped_lock lock{mutex_};
      stopping_ = true;
    }
    changed_.notify_one();
    api_.cancel();
    thread_.join();
    // A cancelled connection takes no more requests. If this one fails, the session ends by itself.
    config_.timeout = std::chrono::seconds{2};
    consul::CatalogApi last{std::make_unique<consul::Client>(config_)};
    lock_.release(last);
  }

 private:
  void run() {
    for (std::unique_lock lock{mutex_}; !stopping_;) {
      lock.unlock();
      // A bad credentials file is reported where the main connection reads it.
      std::ignore = api_.reload_credentials();
      const auto pause = lock_.advance(api_);
      publish(lock_.state());
      lock.lock();
      changed_.wait_for(lock, pause, [&] { return stopping_; });
    }
  }

  void publish(const WriterLock::State& state) {
    if (state.error && state.error->kind == Error::Kind::cancelled) return;
    const auto before = published_->exchange(state);
    engine_.change([&](Engine& engine) {
      // Another process may have been the writer between two sessions of ours.
      if (state.fence.session != before.fence.session) engine.set_writer(false);
      engine.set_writer(state.is_ours);
    });

    if (state.error && state.error != before.error) {
      log_(LogLevel::error,
           "cannot take part in the election of the catalog's writer: " + state.error->message);
    }
    if (before.is_ours && !state.is_ours)
      log_(LogLevel::warning, "this process has lost the writer's lock, and stops writing");
    if (state.is_ours && state.fence.session != before.fence.session) {
      log_(LogLevel::info,
           "this process is now the catalog's writer: it alone writes the owner's external services");
    }
    if (!state.is_ours && state.writer && state.writer != before.writer)
      log_(LogLevel::info, "standing by: the catalog's writer is " + printable(*state.writer));
  }

  AgentConfig config_;
  consul::CatalogApi api_;
  WriterLock lock_;
  EngineThreads& engine_;
  std::shared_ptr<PublishedState> published_;
  Log log_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool stopping_{};
  std::thread thread_;
};

}  // namespace

CatalogConnection connect_to_catalog(const AgentConfig& config, const Ownership& ownership, const Log& log) {
  const auto published = std::make_shared<PublishedState>();
  auto target = std::make_unique<catalog::CatalogTarget>(
      std::make_unique<consul::Client>(config),
      catalog::CatalogTarget::Settings{ownership, log, [published] { return published->get().fence; }});
  const auto follow = [=](EngineThreads& engine, const SyncOptions& options) {
    return std::make_shared<Election>(config, options.owner, engine, published, log);
  };
  const auto writer_report = [published] {
    const auto state = published->get();
    return WriterReport{state.is_ours, state.writer, state.error};
  };
  return {{std::move(target), follow}, writer_report};
}

}  // namespace consul_sync::daemon
