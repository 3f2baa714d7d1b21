// A topology's dead letters on disk. Any number of processes may use the folder at once.
//
//   TIME.RANDOM.RUN.letters   records
//   TIME.RANDOM.removed       the keys of records that were replayed or purged
//   replay/TIME.request       copies of the records that are to be replayed
//
// A removal is a file of its own because a recovery may store an epoch's letters again.
#pragma once

#include <functional>
#include <mutex>
#include <unordered_set>

#include "os/files.hpp"
#include "storage/dead_letters.hpp"

namespace gale::storage {

class DeadLetterFolder final : public DeadLetterStore {
 public:
  /// `run` is the id that new letters are stored under.
  explicit DeadLetterFolder(os::Path folder, std::string run = "")
      : folder_(std::move(folder)), run_(std::move(run)) {}

  /// It skips the letters that the run had stored before this process first did.
  void store(std::span<const DeadLetter> letters) override;
  void remove(const Names& keys) override;
  [[nodiscard]] std::vector<Data> requested(const std::string& request) const override;

  /// Visits the run's records, or all if it has no id, oldest first. Throws, after visiting all that
  /// it could read, if a file is damaged.
  void for_each(const std::function<void(Value)>& visit) const;

  /// Takes the place of any earlier request, and returns its name. With no records there is none.
  std::string request_replay(const std::vector<Data>& records);
  /// Empty if there is none.
  [[nodiscard]] std::string latest_request() const;

  /// Rids the files of the records that were removed.
  void tidy();
  /// The same, and forgets that they were. Only for when no earlier run can be resumed.
  void tidy_for_new_run();

 private:
  using Keys = std::unordered_set<std::string>;

  [[nodiscard]] Keys removed_keys() const;
  void read_each(const std::string& ending, const std::function<void(const os::Path&, Values)>& visit) const;

  os::Path folder_;
  std::string run_;
  std::mutex mutex_;
  bool opened_ = false;
  Keys stored_;
};

}  // namespace gale::storage
