// Writing and publishing to a file.
//
// A publish saves its offset durably, appends, and syncs. When it comes again, what lies at that offset
// shows how far it got.
#include <gale/kit/failure_point.hpp>

#include "completion.hpp"
#include "output_file.hpp"
#include "paths.hpp"

namespace gale::file {
namespace {

class FileSink final : public Sink {
 public:
  FileSink(Destination destination, Descriptor inherited, Task task)
      : output_(std::move(destination), std::move(inherited)), task_(task) {}

  bool write(std::string_view records, std::span<const std::size_t> /*ends*/) override {
    const Lock lock = output_.lock();
    output_.begin(records);
    if (!records.empty()) kit::failure_point("write-begun");
    if (!file().write(records)) {
      output_.abandon();
      throw_errno("cannot write to '" + path() + "'");
    }
    output_.end();
    unsynced_ = unsynced_ || !records.empty();
    return true;
  }

  [[nodiscard]] bool may_wait() const override { return false; }
  void sync() override { output_.sync(); }
  void sync_for_checkpoint() override {
    if (std::exchange(unsynced_, false) && output_.is_regular()) task_.sync_for_checkpoint(file().get());
  }

  bool publish(std::string_view records, Receipt& receipt, const Receipts& receipts) override {
    kit::failure_point("publish-found");
    {
      const Lock lock = output_.lock();
      // If this task has been replaced, its successor may have got here first.
      const Receipt latest = receipts.find(receipt.component, static_cast<std::uint32_t>(receipt.rank),
                                           receipt.epoch, receipt.size);
      if (latest.covers(receipt.epoch)) return true;
      receipt = latest;
      if (receipt.inode != 0) take_up(records, receipt, receipts);
      if (receipts.interrupted(file().status()).empty()) {
        append(records.substr(receipt.published), receipt, receipts);
      } else if (!receipt.is_complete()) {
        return false;
      }
    }
    kit::failure_point("publish-written");
    output_.sync();
    kit::failure_point("publish-synced");
    return true;
  }

  std::optional<Receipt> awaited(const Receipts& receipts) override {
    const Lock lock = output_.lock();
    const std::vector<Receipt> all = receipts.interrupted(file().status());
    return all.empty() ? std::nullopt : std::optional(all.front());
  }

 private:
  void append(std::string_view records, Receipt& receipt, const Receipts& receipts) {
    output_.begin(records);
    if (output_.is_regular() && !records.empty()) {
      const Status status = file().status();
      // With the room taken first, a full disk shows no part of a record.
      if (::fallocate(file().get(), FALLOC_FL_KEEP_SIZE, status.st_size, std::ssize(records)) != 0 &&
          (errno == ENOSPC || errno == EDQUOT)) {
        throw_errno("cannot write to '" + path() + "'");
      }
      receipt.inode = status.st_ino;
      receipt.offset = status.st_size;
      receipts.save(receipt);
      receipts.descriptor().sync("the receipt for " + path());
    }
    kit::failure_point("publish-begun");
    if (!file().write(records)) throw_errno("cannot write to '" + path() + "'");
    output_.end();
  }

  /// Goes on in the file in which the publish was begun, which may have been rotated since.
  void take_up(std::string_view records, Receipt& receipt, const Receipts& receipts) {
    const auto complete_in = [&](const Descriptor& begun_in, const std::string& name) {
      receipt.published += complete(begun_in, receipt.offset, records.substr(receipt.published),
                                    output_.destination().syntax, name);
      begun_in.sync(name);
    };
    if (file().status().st_ino == receipt.inode) {
      complete_in(file(), path());
    } else if (const std::optional<Found> rotated = find_rotated(receipt.inode)) {
      const Descriptor old(::open(rotated->path.c_str(), O_RDWR | O_CLOEXEC));
      if (!old) throw_errno("cannot write to '" + rotated->path + "'");
      const Lock lock(old, Lock::Wait::yes);
      complete_in(old, rotated->path);
    } else {
      task_.log(GALE_WARNING,
                "the file that '" + path() +
                    "' named when a write to it was interrupted is gone: writing those records again");
    }
    receipt.inode = 0;
    receipts.save(receipt);
  }

  /// An inode's number alone could be that of any newer file, so the name must begin alike too.
  [[nodiscard]] std::optional<Found> find_rotated(std::uint64_t inode) const {
    const std::string stem = std::filesystem::path(path()).stem();
    for (Found& file : files_in(folder_of(path()))) {
      const bool named_alike = std::filesystem::path(file.path).filename().string().starts_with(stem);
      if (file.status.st_ino == inode && S_ISREG(file.status.st_mode) && named_alike) return std::move(file);
    }
    return {};
  }

  [[nodiscard]] const Descriptor& file() const { return output_.descriptor(); }
  [[nodiscard]] const std::string& path() const { return output_.destination().path; }

  OutputFile output_;
  Task task_;
  bool unsynced_ = false;
};

}  // namespace

std::unique_ptr<Sink> file_sink(Destination destination, Descriptor inherited, Task task) {
  return std::make_unique<FileSink>(std::move(destination), std::move(inherited), task);
}

}  // namespace gale::file
