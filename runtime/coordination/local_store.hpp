// The store of `gale run`: one process and thread, with each durable record in a file.
#pragma once

#include <map>

#include "coordination/store.hpp"
#include "os/files.hpp"

namespace gale::coordination {

class LocalStore final : public Store {
 public:
  /// Loads the records that an earlier process left in the folder.
  explicit LocalStore(os::Path folder);

  [[nodiscard]] std::optional<Record> get(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> list(const std::string& path) const override;
  bool compare_and_set(const std::string& path, std::uint64_t version, const std::string& text,
                       Lifetime lifetime) override;
  void remove(const std::string& path) override;
  [[nodiscard]] std::uint64_t changes() const override { return changes_; }

 private:
  os::Path folder_;
  std::map<std::string, Record> records_;
  std::uint64_t changes_ = 0;
};

}  // namespace gale::coordination
