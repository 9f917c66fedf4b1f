#include "support/temp_dir.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace consul_sync::testing {

TempDir::TempDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "consul-sync-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::system_error{errno, std::generic_category(), pattern};
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::write(std::string_view name, std::string_view content) const {
  const auto file = path_ / name;
  const auto draft = file.parent_path() / ".draft";
  std::filesystem::create_directories(file.parent_path());
  std::ofstream{draft, std::ios::binary} << content;
  std::filesystem::rename(draft, file);
  return file;
}

std::string contents_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream{file, std::ios::binary}.rdbuf();
  return text.str();
}

}  // namespace consul_sync::testing
