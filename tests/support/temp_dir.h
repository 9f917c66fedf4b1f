#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace consul_sync::testing {

/// A new directory, removed with all that it holds.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

  /// Replaces the file in one step, making its folders as needed. Returns its path.
  std::string write(std::string_view name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

/// The whole file, or "" if there is none.
std::string contents_of(const std::filesystem::path& file);

}  // namespace consul_sync::testing
