#include "support/sandbox.hpp"

#include <fcntl.h>

#include <algorithm>
#include <gale/kit/json.hpp>
#include <thread>

#include "base/clock.hpp"
#include "os/random.hpp"

namespace gale::test {

Sandbox::Sandbox()
    : path_(std::filesystem::canonical(std::filesystem::temp_directory_path()) /
            ("gale-test-" + std::to_string(os::random_bits()))) {
  std::filesystem::create_directory(path_);
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void Sandbox::write(const os::Path& name, std::string_view bytes) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  os::write_file(path_ / name, bytes);
}

void Sandbox::append(const os::Path& name, std::string_view bytes) const {
  os::write_all(os::open_file(path_ / name, O_WRONLY | O_CREAT | O_APPEND).get(), bytes, name);
}

std::string Sandbox::read(const os::Path& name) const {
  return std::filesystem::exists(path_ / name) ? os::read_file(path_ / name) : "";
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

std::vector<std::string> sorted_lines_of(std::string_view text) {
  std::vector<std::string> lines = lines_of(text);
  std::ranges::sort(lines);
  return lines;
}

Data parse_json(std::string_view text) { return kit::JsonReader().parse(text); }

std::vector<Data> parse_json_lines(std::string_view text) {
  kit::JsonReader reader;
  std::vector<Data> values;
  for (const std::string& line : lines_of(text)) values.emplace_back(reader.parse(line));
  return values;
}

bool eventually(const std::function<bool()>& condition) {
  const Time deadline = SteadyClock().now() + 2min;
  while (!condition()) {
    if (SteadyClock().now() > deadline) return false;
    std::this_thread::sleep_for(2ms);
  }
  return true;
}

}  // namespace gale::test
