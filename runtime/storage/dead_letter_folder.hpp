// A topology's dead letters in storage. Any number of processes may use the folder at once.
//
//   TIME.RANDOM.RUN.letters   records
//   TIME.RANDOM.removed       the keys of records that were replayed or purged
//   replay/TIME.request       copies of the records that are to be replayed
//
// A removal is a file of its own because a recovery may store an epoch's letters again.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <unordered_set>

#include "storage/blobs.hpp"
#include "storage/dead_letters.hpp"

namespace gale::storage {

class DeadLetterFolder final : public DeadLetterStore {
 public:
  static constexpr const char* requests_folder = "replay";

  /// `run` is the id that new letters are stored under.
  DeadLetterFolder(std::shared_ptr<Blobs> files, std::shared_ptr<Blobs> requests, std::string run)
      : files_(std::move(files)), requests_(std::move(requests)), run_(std::move(run)) {}
  explicit DeadLetterFolder(const os::Path& folder, std::string run = "")
      : DeadLetterFolder(std::make_shared<BlobFolder>(folder),
                         std::make_shared<BlobFolder>(folder / requests_folder), std::move(run)) {}

  [[nodiscard]] DeadLetterFolder of_run(std::string run) const { return {files_, requests_, std::move(run)}; }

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

  std::shared_ptr<Blobs> files_;
  std::shared_ptr<Blobs> requests_;
  std::string run_;
  std::mutex mutex_;
  bool opened_ = false;
  Keys stored_;
};

}  // namespace gale::storage
