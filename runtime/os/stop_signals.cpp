#include "os/stop_signals.hpp"

#include <atomic>
#include <csignal>

namespace gale::os {
namespace {

std::atomic<const Doorbell*> stop_bell = nullptr;

void mask_stop_signals(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, number);
  ::pthread_sigmask(how, &signals, nullptr);
}

}  // namespace

StopSignals::StopSignals() {
  stop_bell = &doorbell_;
  struct sigaction action{};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int) {
    if (const Doorbell* bell = stop_bell) bell->ring();
  };
  for (const int number : {SIGINT, SIGTERM}) ::sigaction(number, &action, nullptr);
  // nohup has a hang-up ignored, and that stands.
  struct sigaction hang_up{};
  ::sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) ::sigaction(SIGHUP, &action, nullptr);
}

StopSignals::~StopSignals() { stop_bell = nullptr; }

// timeout(1) signals its child and then its group, which is one request and not two.
void StopSignals::collect() {
  if (doorbell_.answer() == 0) return;
  const Time now = SteadyClock().now();
  if (count_ > 0 && now - last_counted_ < 20ms) return;
  last_counted_ = now;
  ++count_;
}

StopSignalsHeld::StopSignalsHeld() { mask_stop_signals(SIG_BLOCK); }
StopSignalsHeld::~StopSignalsHeld() { mask_stop_signals(SIG_UNBLOCK); }

// A handler, unlike SIG_IGN, does not outlast an exec.
void shrug_off_stop_signals() {
  struct sigaction shrug{};
  shrug.sa_handler = [](int) {};
  shrug.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ}) ::sigaction(number, &shrug, nullptr);
  mask_stop_signals(SIG_UNBLOCK);
}

}  // namespace gale::os
