#include "acker/acker.hpp"

namespace gale::acker {

Acker::Acker(const topology::Layout& layout, std::uint32_t incarnation, transport::Outlet& outlet)
    : layout_(layout),
      incarnation_(incarnation),
      outlet_(outlet),
      trees_(layout.executors().back().first_task + layout.executors().back().tasks) {}

void Acker::deliver(const wire::Frame& frame) {
  const wire::Kind kind = wire::header_of(frame.bytes).kind;
  wire::Reader body = wire::body_of(frame);
  if (kind == wire::Kind::failure) {
    const auto root = body.get<wire::Root>();
    fail(root, body.rest());
  } else {
    apply(body, kind == wire::Kind::inits);
  }
}

inline Acker::Tree* Acker::slots_from(wire::Root root, std::uint32_t count) {
  std::vector<Tree>& slots = trees_.at(wire::task_of(root));
  const std::size_t end = std::size_t{wire::slot_of(root)} + count;
  if (end > slots.size()) [[unlikely]] {
    if (end > wire::max_slots) throw Error("a range of acks is damaged");
    slots.resize(end);
  }
  return slots.data() + wire::slot_of(root);
}

inline bool Acker::claim(Tree& tree, wire::Root root) {
  const std::uint32_t generation = wire::generation_of(root);
  if (generation == tree.generation) return true;
  // Generations wrap, skipping 0, which marks a slot that this incarnation has not used.
  if (tree.generation != 0 && static_cast<std::int32_t>(generation - tree.generation) < 0) return false;
  tree = {0, generation, State::awaiting_init};
  return true;
}

inline Acker::Tree* Acker::find(wire::Root root) {
  Tree* tree = slots_from(root, 1);
  return claim(*tree, root) ? tree : nullptr;
}

inline void Acker::add(Tree& tree, wire::Ack ack, bool is_init) {
  if (!claim(tree, ack.root)) return;
  tree.sum ^= ack.edges;
  if (is_init && tree.state == State::awaiting_init) {
    tree.state = State::started;
    if (!failed_before_init_.empty()) [[unlikely]]
      fail_if_early(ack.root);
  }
  if (tree.sum == 0) reached_zero_.push_back(ack.root);
}

[[gnu::noinline]] void Acker::fail_if_early(wire::Root root) {
  if (const auto early = failed_before_init_.extract(root)) fail(root, early.mapped());
}

inline void Acker::add(const wire::AckRange& range, bool is_init) {
  Tree* const trees = slots_from(range.first_root, range.rows);
  std::uint64_t before = wire::boundary_of(range.edge_source, range.first_row);
  for (std::uint32_t i = 0; i < range.rows; ++i) {
    const std::uint64_t after = wire::boundary_of(range.edge_source, range.first_row + i + 1);
    add(trees[i], {range.first_root + i, std::exchange(before, after) ^ after}, is_init);
  }
}

[[gnu::flatten]] void Acker::apply(wire::Reader acks, bool inits) {
  while (!acks.rest().empty()) {
    if (wire::Reader(acks).get<wire::Root>() == wire::AckRange().mark) {
      add(acks.get<wire::AckRange>(), inits);
    } else {
      const auto ack = acks.get<wire::Ack>();
      add(*slots_from(ack.root, 1), ack, inits);
    }
  }

  std::uint32_t task = 0;
  std::vector<wire::Root>* verdicts = nullptr;
  for (const wire::Root root : reached_zero_) {
    Tree* tree = find(root);
    if (tree == nullptr || tree->sum != 0 || tree->state != State::started) continue;
    tree->state = State::judged;
    if (std::exchange(task, wire::task_of(root)) != wire::task_of(root)) {
      verdicts = &completed_[layout_.executor_of(task)];
    }
    verdicts->push_back(root);
  }
  reached_zero_.clear();
}

void Acker::fail(wire::Root root, std::string_view cause) {
  Tree* tree = find(root);
  if (tree == nullptr || tree->state == State::judged) return;
  if (tree->state == State::awaiting_init) {
    failed_before_init_.emplace(root, cause);
    return;
  }
  tree->state = State::judged;
  wire::Buffer frame =
      wire::start_frame(header_for(wire::Kind::failure, layout_.executor_of(wire::task_of(root))));
  frame.put(root);
  frame.append(cause);
  outlet_.send(std::move(frame));
}

void Acker::flush() {
  for (auto& [executor, roots] : completed_) {
    if (roots.empty()) continue;
    wire::Buffer frame =
        wire::start_frame(header_for(wire::Kind::completed, executor), roots.size() * sizeof(wire::Root));
    frame.put_all<wire::Root>(roots);
    outlet_.send(std::move(frame));
    roots.clear();
  }
}

wire::Header Acker::header_for(wire::Kind kind, std::uint32_t executor) const {
  return {.kind = kind, .incarnation = incarnation_, .to = executor};
}

}  // namespace gale::acker
