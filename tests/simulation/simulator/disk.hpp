// What outlasts every simulated process: checkpoint files and dead letters, in memory.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "storage/blobs.hpp"
#include "storage/dead_letters.hpp"

namespace gale::sim {

class Disk final : public storage::Blobs, public storage::DeadLetterStore {
 public:
  void put(const std::string& name, std::string_view head, std::string_view content) override;
  [[nodiscard]] std::string get(const std::string& name) const override;
  [[nodiscard]] Names list() const override;
  void remove(const std::string& name) override { files.erase(name); }
  [[nodiscard]] std::string place_of(const std::string& name) const override { return "disk/" + name; }

  void store(std::span<const storage::DeadLetter> letters) override;
  void remove(const Names& keys) override;
  [[nodiscard]] std::vector<Data> requested(const std::string& request) const override;
  /// Asks for all the records that a bolt can take, and returns the request's name.
  std::string request_replay();

  std::map<std::string, std::string> files;
  std::map<std::string, Data> records;  ///< By storage::key_of.
  bool full = false;                    ///< Every write throws.
  /// Hears of each call of `store`, repeats included.
  std::function<void(std::span<const storage::DeadLetter>)> on_letters;
  /// Comes before each change that a background job makes, and may kill its process.
  std::function<void(std::uint32_t node)> before_change;

 private:
  void check_room() const;

  std::set<std::string> known_keys_;
  std::map<std::string, Names> requests_;
};

}  // namespace gale::sim
