// An executor's dead letters on their way to storage. They go in groups, since each write is synced.
#pragma once

#include <vector>

#include "base/clock.hpp"
#include "storage/dead_letters.hpp"
#include "topology/layout.hpp"

namespace gale::executor {

/// A letter for an input of `task` that came by `edge`. Identity, attempts and source are left out.
storage::DeadLetter letter_for(const topology::Layout& layout, std::uint32_t task, std::uint32_t edge,
                               Values tuple, std::string_view reason);

class LetterQueue {
 public:
  /// `size` is about how many bytes it takes.
  void add(storage::DeadLetter letter, std::size_t size) {
    letters_.push_back(std::move(letter));
    size_ += size + 1024;
  }

  [[nodiscard]] bool empty() const { return letters_.empty(); }
  [[nodiscard]] Time due() const;

  void store(storage::DeadLetterStore& sink, const Clock& clock);

 private:
  std::vector<storage::DeadLetter> letters_;
  std::size_t size_ = 0;
  Time stored_at_;
};

/// The tuple as a map from field name to value.
Data by_field_name(const Names& fields, Values tuple);

}  // namespace gale::executor
