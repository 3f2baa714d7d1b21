// The small records through which Nimbus and supervisors coordinate.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gale::coordination {

struct Record {
  std::string text;
  std::uint64_t version = 0;  ///< From 1, raised by each write.
};

enum class Lifetime : std::uint8_t {
  durable,
  ephemeral,  ///< Gone when its writer is.
};

/// Paths are names joined by slashes: "topologies/wordcount/directive".
class Store {
 public:
  virtual ~Store() = default;

  [[nodiscard]] virtual std::optional<Record> get(const std::string& path) const = 0;
  /// The names directly below a path, sorted.
  [[nodiscard]] virtual std::vector<std::string> list(const std::string& path) const = 0;
  /// Writes only if the record has this version, 0 meaning that it must not exist.
  virtual bool compare_and_set(const std::string& path, std::uint64_t version, const std::string& text,
                               Lifetime lifetime) = 0;
  /// Rises whenever any record changes.
  [[nodiscard]] virtual std::uint64_t changes() const = 0;

  /// For a record that has one writer.
  void set(const std::string& path, const std::string& text, Lifetime lifetime) {
    while (!compare_and_set(path, get(path).value_or(Record{}).version, text, lifetime)) {
    }
  }
};

// A topology's records. See control/ for what they hold.
inline const std::string topologies_path = "topologies";
inline std::string desire_path(const std::string& name) { return topologies_path + "/" + name + "/desire"; }
inline std::string directive_path(const std::string& name) {
  return topologies_path + "/" + name + "/directive";
}
inline std::string observation_path(const std::string& name) {
  return topologies_path + "/" + name + "/observation";
}

}  // namespace gale::coordination
