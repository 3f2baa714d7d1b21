#include "transport/channel.hpp"

#include <algorithm>
#include <limits>

#include "wire/batch.hpp"

namespace gale::transport {
namespace {

constexpr Duration long_wait = 15ms;

std::size_t weight_of(const wire::Buffer& frame) {
  return wire::header_of(frame.view()).kind == wire::Kind::batch ? wire::weight_of(frame.view()) : 0;
}

}  // namespace

Channel::Channel(Outlet& outlet, const wire::Header& address, std::uint32_t receivers, bool closes_cycle,
                 std::size_t full)
    : outlet_(&outlet),
      address_(address),
      accounts_(receivers),
      full_weight_(full),
      closes_cycle_(closes_cycle) {
  review_accounts();
}

wire::Header Channel::header(wire::Kind kind) const {
  wire::Header header = address_;
  header.kind = kind;
  return header;
}

void Channel::send(wire::Buffer frame) {
  parked_weight_ += weight_of(frame);
  parked_.push_back(std::move(frame));
  send_parked();
}

void Channel::accept(std::uint32_t receiver, const wire::Credit& credit) {
  Account& account = accounts_.at(receiver);
  account.in_flight -= credit.returned;
  account.window = credit.window;
  review_accounts();
  send_parked();
}

void Channel::send_parked() {
  while (!parked_.empty()) {
    const std::size_t weight = weight_of(parked_.front());
    if (weight > 0 && !has_credit_) return;
    outlet_->send(std::move(parked_.front()));
    parked_.pop_front();
    parked_weight_ -= weight;
    for (Account& account : accounts_) account.in_flight += weight;
    review_accounts();
  }
}

void Channel::review_accounts() {
  const bool had_credit = std::exchange(has_credit_, true);
  window_ = std::numeric_limits<std::size_t>::max();
  in_flight_ = 0;
  for (const Account& account : accounts_) {
    in_flight_ = std::max(in_flight_, account.in_flight);
    if (closes_cycle_) continue;
    has_credit_ &= account.in_flight < account.window;
    window_ = std::min(window_, account.window);
  }
  batch_weight_ = std::min(full_weight_, window_ / 2);
  if (has_credit_ == had_credit) return;
  behind_ = !has_credit_ && std::exchange(last_wait_was_long_, false);
  waiting_since_ = never;
}

Time Channel::time_wait(Time now) {
  if (has_credit_ || last_wait_was_long_) return never;
  waiting_since_ = std::min(waiting_since_, now);
  if (now < waiting_since_ + long_wait) return waiting_since_ + long_wait;
  behind_ = last_wait_was_long_ = true;
  return never;
}

}  // namespace gale::transport
