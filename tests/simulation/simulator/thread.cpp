#include "simulation/simulator/thread.hpp"

namespace gale::sim {

Thread::Thread(Scheduler& scheduler, const executor::Services& services, std::uint32_t head)
    : scheduler_(scheduler),
      chain_(services, head),
      watchdogs_(executors().size(), worker::Watchdog(services.layout.plan().timeout)) {}

void Thread::deliver(wire::Frame frame) {
  inbox_.emplace(scheduler_.now(), std::move(frame));
  run_by(scheduler_.now());
}

void Thread::run_by(Time time) {
  time = std::max(time, busy_until_);
  if (time >= due_) return;
  due_ = time;
  scheduler_.at(time + scheduler_.lateness(), [this, turn = ++turn_] {
    if (turn == turn_ && !chain_.is_closed()) run();
  });
}

void Thread::run() {
  due_ = Time::min();  // What it sends to itself waits until the step is over.
  scheduler_.set_onlooker([this](Time from, Time to) { look(from, to); });
  while (!inbox_.empty() && inbox_.begin()->first <= scheduler_.now()) {
    chain_.deliver(inbox_.extract(inbox_.begin()).mapped());
  }
  const Time next = chain_.step();
  busy_until_ = scheduler_.now();
  due_ = never;
  run_by(inbox_.empty() ? next : std::min(next, inbox_.begin()->first));
}

void Thread::look(Time from, Time to) {
  constexpr Duration interval = worker::Watchdog::interval;
  for (auto looks = (to.time_since_epoch() / interval) - (from.time_since_epoch() / interval); looks > 0;
       --looks) {
    for (std::size_t i = 0; i < watchdogs_.size(); ++i)
      was_stuck_ |= watchdogs_[i].look(executors()[i]->call_watch()) != nullptr;
  }
}

}  // namespace gale::sim
