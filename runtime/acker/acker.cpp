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

inline Acker::Tree* Acker::find(wire::Root root) {
  std::vector<Tree>& slots = trees_.at(wire::task_of(root));
  const std::uint32_t slot = wire::slot_of(root);
  if (slot >= slots.size()) [[unlikely]]
    slots.resize(slot + 1);
  Tree& tree = slots[slot];
  const std::uint32_t generation = wire::generation_of(root);
  if (generation == tree.generation) return &tree;
  // Generations wrap, skipping 0, which marks a slot that this incarnation has not used.
  if (tree.generation != 0 && static_cast<std::int32_t>(generation - tree.generation) < 0) return nullptr;
  tree = {0, generation, State::awaiting_init};
  return &tree;
}

void Acker::apply(wire::Reader acks, bool inits) {
  while (!acks.rest().empty()) {
    const auto ack = acks.get<wire::Ack>();
    Tree* tree = find(ack.root);
    if (tree == nullptr) continue;
    tree->sum ^= ack.edges;
    if (inits && tree->state == State::awaiting_init) {
      tree->state = State::started;
      if (!failed_before_init_.empty()) [[unlikely]] {
        if (const auto early = failed_before_init_.extract(ack.root)) fail(ack.root, early.mapped());
      }
    }
    if (tree->sum == 0) reached_zero_.push_back(ack.root);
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
