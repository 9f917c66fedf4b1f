#pragma once

#include <filesystem>
#include <string>

#include "e2e/cli_fixture.h"

namespace consul_sync::testing {

/// One of the files that `record.py` made from release 0.1.0.
inline Json recorded(const std::string& file) {
  return Json::parse(contents_of(SOURCE_DIR "/tests/upgrade/recorded/0.1.0/" + file));
}

/// Copies the files that the recorded commands read to where the fixture runs its commands.
inline void copy_recorded_inputs(const CliRunner& cli) {
  std::filesystem::copy(SOURCE_DIR "/tests/upgrade/inputs", cli.dir.path());
}

}  // namespace consul_sync::testing
