// One value for a whole task: its own state, or a spout's position. It is stored under the task's rank.
#pragma once

#include <gale/declarations.hpp>
#include <gale/detail/store.hpp>
#include <map>

namespace gale::detail {

template <class T>
class Cell : public Store {
 public:
  Cell(const Context& context, std::uint32_t index, const TaskDeclaration<T>& declared)
      : Store(context, index), rank_(context.task_index()) {
    for_each_saved([&](const gale_entry& saved) {
      restored_.insert_or_assign(Value(*saved.key).integer(), declared.read(saved.version, *saved.value));
    });
  }

  /// What earlier tasks saved for this one, by rank.
  std::vector<T> take_restored() {
    std::vector<T> all;
    for (auto& [rank, value] : std::exchange(restored_, {})) all.push_back(std::move(value));
    return all;
  }

  void start_with(T value) { value_ = std::move(value); }
  [[nodiscard]] const T& get() const { return value_; }

  T& change() {
    if (undo_.empty() || (undo_.back().first != row() && undoes_whole_calls())) {
      undo_.emplace_back(row(), value_);
    } else if (undo_.back().first != row()) {
      undo_.back().second = value_;
      undo_.back().first = row();
    }
    changed_ = true;
    return value_;
  }

  void end_call() override { undo_.clear(); }

  void undo(std::uint32_t failed_row) override {
    for (; !undo_.empty() && undo_.back().first >= failed_row; undo_.pop_back()) {
      value_ = std::move(undo_.back().second);
    }
  }

  void save() override {
    const bool again = quota(1, changed_ ? 1 : 0) > 0;
    if (std::exchange(changed_, false) || again) put(&rank_, &value_, 0);
    if (again) lap();
  }

 private:
  Value rank_;
  T value_{};
  bool changed_ = false;
  std::vector<std::pair<std::uint32_t, T>> undo_;  ///< The value before each row that may be undone.
  std::map<std::int64_t, T> restored_;
};

}  // namespace gale::detail
