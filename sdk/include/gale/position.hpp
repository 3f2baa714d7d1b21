// A spout's position. Declare `d.position(NAME)`, define
//
//   gale::Data position();   // says that all that was emitted so far need not be read again
//
// and go on from `saved_positions` in the constructor. Gale saves a position only once all the tuples
// before it are safe, under at-least-once as under exactly-once, so a spout tracks no acks for this.
#pragma once

#include <gale/state.hpp>

namespace gale {
namespace detail {

class PositionCell final : public Cell<Data> {
 public:
  PositionCell(const Context& context, std::uint32_t index, const TaskDeclaration<Data>& declared)
      : Cell(context, index, declared), all_(take_restored()) {
    if (context.task_index() < all_.size()) start_with(all_[context.task_index()]);
  }

  [[nodiscard]] const std::vector<Data>& all() const { return all_; }

  void move_to(Data position) {
    if (position != get()) change() = std::move(position);
    end_call();
    all_.clear();
  }

 private:
  std::vector<Data> all_;
};

class PositionDeclaration final : public TaskDeclaration<Data> {
 public:
  explicit PositionDeclaration(std::string name) : TaskDeclaration(std::move(name), "position") {}
  [[nodiscard]] std::unique_ptr<Store> open(const Context& context, std::uint32_t index) const override {
    return std::make_unique<PositionCell>(context, index, *this);
  }
};

}  // namespace detail

/// For a constructor: the positions of all the tasks that this spout had, by rank; none on a fresh
/// start. There may now be more tasks or fewer, and between them they must cover what these did.
/// Throw Mismatch if the input is no longer the one that they describe.
inline std::vector<Data> saved_positions(const Context& context) {
  return detail::Stores::require<detail::PositionCell>(context, "", "position(NAME)").all();
}

inline TaskDeclaration<Data>& Shape::position(std::string name) {
  return declare_state(std::make_shared<detail::PositionDeclaration>(std::move(name)));
}

}  // namespace gale
