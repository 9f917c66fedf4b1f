#include "cli/undeclared.h"

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <system_error>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "config/input/files.h"
#include "model/marks.h"

namespace consul_sync::cli {
namespace {

class UndeclaredServices {
 public:
  UndeclaredServices(const InputFlags& flags, const std::optional<Owner>& owner, Unmarked unmarked,
                     std::function<void(const std::string&)> say);

  Removal operator()(const Service& registered);

 private:
  using Path = std::filesystem::path;

  [[nodiscard]] std::optional<Path> find_beside(const std::string& source) const;
  std::optional<Path> find_declaration(const Service& unmarked);
  [[nodiscard]] std::map<std::string, Path> read_other_files() const;

  InputFlags flags_;
  Owner owner_;
  Unmarked unmarked_;
  std::function<void(const std::string&)> say_;
  std::set<Path> folders_;         // Those of the inputs that are files.
  std::set<std::string> sources_;  // The names of those files.
  std::set<Path> mentioned_;
  std::optional<std::map<std::string, Path>> files_by_service_name_;
};

UndeclaredServices::UndeclaredServices(const InputFlags& flags, const std::optional<Owner>& owner,
                                       Unmarked unmarked, std::function<void(const std::string&)> say)
    : flags_(flags), owner_(owner.value_or(Owner{})), unmarked_(unmarked), say_(std::move(say)) {
  if (!owner) return;
  for (const Path given : flags.inputs) {
    if (std::error_code unknown; !std::filesystem::is_regular_file(given, unknown)) continue;
    folders_.insert(given.parent_path());
    sources_.insert(input::source_name(given));
  }
}

Removal UndeclaredServices::operator()(const Service& registered) {
  const std::string source{marks::value_of(registered, marks::input_key)};
  const auto file = source.empty() ? find_declaration(registered) : find_beside(source);
  if (!file) {
    const bool may_be_container =
        flags_.engine.is_given() && (flags_.inputs.empty() || !input::has_input_extension(source));
    return may_be_container ? Removal::after_maintenance : Removal::now;
  }
  if (mentioned_.insert(*file).second) {
    say_(fmt::format(
        "the services of {0} stay, because that file was not given; to remove them, delete the file or "
        "run `consul-sync purge {0} --owner {1}{2} --yes`",
        in_quotes(file->string()), in_quotes(owner_.str()), registered.node ? " --catalog" : ""));
  }
  return Removal::never;
}

std::optional<std::filesystem::path> UndeclaredServices::find_beside(const std::string& source) const {
  if (sources_.contains(source)) return {};
  std::error_code unknown;
  for (const Path given : flags_.inputs) {
    // A given directory may hold a file of this name.
    if (std::filesystem::exists(given / source, unknown)) return {};
  }
  for (const auto& folder : folders_) {
    // A file that cannot be looked at may still be there.
    if (auto file = folder / source; std::filesystem::exists(file, unknown) || unknown) return file;
  }
  return {};
}

std::optional<std::filesystem::path> UndeclaredServices::find_declaration(const Service& unmarked) {
  if (unmarked_ == Unmarked::remove) return {};
  if (!files_by_service_name_) files_by_service_name_ = read_other_files();
  auto found = files_by_service_name_->find(unmarked.name);
  if (found == files_by_service_name_->end() && unmarked.proxy)
    found = files_by_service_name_->find(unmarked.proxy->destination_service_name);
  if (found == files_by_service_name_->end()) return {};
  return found->second;
}

std::map<std::string, std::filesystem::path> UndeclaredServices::read_other_files() const {
  std::map<std::string, Path> files_by_service_name;
  auto options = flags_.options(owner_).value_or(input::Options{});
  options.allow_undeclared_vars = true;
  // Only the names matter here, so any port will do.
  options.pick_port = [port = 0](const std::string&, const std::string&) mutable {
    return Result<int>{++port};
  };
  for (const auto& folder : folders_) {
    for (const auto& listed : input::expand(folder.empty() ? "." : folder).value_or(std::vector<Path>{})) {
      const auto file = find_beside(listed.filename());
      if (!file) continue;
      for (const auto& workload : input::load(*file, options).value_or(input::Loaded{}).workloads) {
        for (const auto& service : workload.services) files_by_service_name.emplace(service.name, *file);
      }
    }
  }
  return files_by_service_name;
}

}  // namespace

std::function<Removal(const Service&)> removal_of_undeclared(const InputFlags& flags,
                                                             const std::optional<Owner>& owner,
                                                             Unmarked unmarked,
                                                             std::function<void(const std::string&)> say) {
  // Every copy of the rule shares the record of the files that have been mentioned.
  return [services = std::make_shared<UndeclaredServices>(flags, owner, unmarked, std::move(say))](
             const Service& registered) { return (*services)(registered); };
}

}  // namespace consul_sync::cli
