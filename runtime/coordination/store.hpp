// The small records through which Nimbus and supervisors coordinate.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gale::coordination {

struct Record {
  std::string text;
  std::uint64_t version = 0;  ///< Above 0, and raised by each write.
  bool is_foreign = false;    ///< It is ephemeral, and goes with another writer.
};

enum class Lifetime : std::uint8_t {
  durable,
  ephemeral,  ///< Gone when its writer is.
};

/// Paths are names joined by slashes: "topologies/wordcount/directive". Any call may throw Unreachable,
/// and a write may then have been made or not.
class Store {
 public:
  virtual ~Store() = default;

  [[nodiscard]] virtual std::optional<Record> get(const std::string& path) const = 0;
  /// The names directly below a path, sorted.
  [[nodiscard]] virtual std::vector<std::string> list(const std::string& path) const = 0;
  /// Writes only if the record has this version, 0 meaning that it must not exist.
  virtual bool compare_and_set(const std::string& path, std::uint64_t version, const std::string& text,
                               Lifetime lifetime) = 0;
  /// It does nothing if there is no such record.
  virtual void remove(const std::string& path) = 0;
  /// Rises whenever something that has been read changes.
  [[nodiscard]] virtual std::uint64_t changes() const = 0;

  /// For a record that has one writer. It writes nothing if the record is so already.
  void set(const std::string& path, const std::string& text, Lifetime lifetime) {
    while (true) {
      const Record record = get(path).value_or(Record{});
      if (record.version != 0 && record.text == text && !record.is_foreign) return;
      if (compare_and_set(path, record.version, text, lifetime)) return;
    }
  }
};

// A topology's records. See control/ for what they hold.
inline std::string directive_path(const std::string& name) { return "topologies/" + name + "/directive"; }
/// A copy of the directive that is not rewritten for a mere checkpoint, for the many that follow it.
inline std::string news_path(const std::string& name) { return "topologies/" + name + "/news"; }

}  // namespace gale::coordination
