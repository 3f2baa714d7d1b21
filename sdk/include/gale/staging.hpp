// A sink that commits. Declare `d.commits()`. Under exactly-once, append each input's output to
// Staging::bytes in place of writing it, and define
//
//   bool commit(const gale::Commit& commit);
//
// The bytes become part of the next checkpoint, and come back once that has committed.
#pragma once

#include <gale/detail/store.hpp>

namespace gale {

/// After a recovery the last one may come again, in whole, and to another task. Its name is the same
/// then: Context::run, the component's id, `rank` and `epoch`. For one rank, epochs only rise.
struct Commit {
  std::uint32_t rank = 0;  ///< Of the task that staged it.
  std::uint64_t epoch = 0;
  std::string_view bytes;  ///< Never empty.
};

namespace detail {

class StagedBytes final : public Store {
 public:
  explicit StagedBytes(const Context& context) : Store(context, 0) {}

  std::string& bytes() {
    if (undo_.empty() || undo_.back().first != row()) undo_.emplace_back(row(), bytes_.size());
    return bytes_;
  }

  void undo(std::uint32_t failed_row) override {
    for (; !undo_.empty() && undo_.back().first >= failed_row; undo_.pop_back())
      bytes_.resize(undo_.back().second);
  }

  void end_call() override {
    undo_.clear();
    if (bytes_.size() > plenty) task().hurry_checkpoint();
  }

  void save() override {
    stage(bytes_);
    bytes_.clear();
  }

 private:
  static constexpr std::size_t plenty = std::size_t{16} << 20U;

  std::string bytes_;
  std::vector<std::pair<std::uint32_t, std::size_t>> undo_;  ///< The size before each row that added.
};

}  // namespace detail

class Staging {
 public:
  explicit Staging(const Context& context)
      : staged_(&detail::Stores::require<detail::StagedBytes>(context, "", "commits()")),
        is_on_(context.facts()["guarantee"] == "exactly-once") {}

  /// Under another guarantee nothing is committed: write before you ack.
  [[nodiscard]] bool is_on() const { return is_on_; }
  /// Only append, and ask anew for each input. What a failed attempt appended is taken back.
  std::string& bytes() { return staged_->bytes(); }

 private:
  detail::StagedBytes* staged_;
  bool is_on_;
};

}  // namespace gale
