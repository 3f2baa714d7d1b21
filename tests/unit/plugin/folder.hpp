// A scratch folder into which tests put libraries.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "base/error.hpp"
#include "support/sandbox.hpp"

namespace gale::plugin {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using testing::ThrowsMessage;

class LibraryFolder : public test::Sandbox {
 public:
  /// Copies one of libraries/ here as `name`.so, and returns its path.
  std::string add(const std::string& name, const std::string& library = "chameleon") {
    const os::Path file = std::filesystem::canonical(path()) / (name + ".so");
    std::filesystem::copy_file(os::Path(TEST_LIBRARIES) / (library + ".so"), file);
    return file;
  }
};

}  // namespace gale::plugin
