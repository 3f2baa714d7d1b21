// A sandbox with the test children in its resources/ folder.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "support/gale.hpp"

namespace gale::test {

class ShellRun : public testing::Test {
 public:
  ShellRun() {
    std::filesystem::copy(GALE_SOURCE_DIR "/tests/integration/shell/resources", box / "resources");
  }

  /// Writes source -> shell bolt -> standard output.
  void wire(const std::string& source, const std::string& bolt_options,
            const std::string& config = "") const {
    box.write("t.yaml",
              "name: t\nconfig: {" + config + "}\nspouts:\n  - {id: in, " + source +
                  "}\nbolts:\n  - {id: child, plugin: shell, from: in, options: {" + bolt_options +
                  "}}\n  - {id: out, plugin: file, from: child, options: {path: '-', format: lines}}\n");
  }

  static std::string script(const std::string& arguments) {
    return "command: [python3, " + arguments + "], fields: [line]";
  }

  [[nodiscard]] Result run() const { return run_gale(box, {"run", "t.yaml", "--summary", "summary.json"}); }

  [[nodiscard]] std::int64_t count(const char* component, const char* counter) const {
    return parse_json(box.read("summary.json"))["components"][component][counter].integer();
  }

  Sandbox box;
};

}  // namespace gale::test
