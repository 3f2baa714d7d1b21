#include "supervisor/log_shipper.hpp"

#include "cluster/keys.hpp"
#include "cluster/log_file.hpp"

namespace gale::supervisor {

LogShipper::LogShipper(const cluster::Config& config, const cluster::Member& self, os::Path folder)
    : nimbus_(config, cluster::supervisor_token_of(config.supervisor_key), 0s),
      source_(self.id + '.' + self.host),
      folder_(std::move(folder)) {
  os::make_private_directory(folder_);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(250ms)) {
      if (starts_over_.exchange(false)) shipped_.clear();
      std::error_code ignored;
      for (const auto& file : std::filesystem::directory_iterator(folder_, ignored)) {
        try {
          ship(file.path().filename());
        } catch (const std::exception& error) {
          log::write(GALE_DEBUG, fmt::format("a log is not shipped yet: {}", error.what()));
        }
      }
    }
  });
}

// Nimbus answers with how much it has, so the first request only asks.
void LogShipper::ship(const std::string& topology) {
  constexpr std::size_t chunk = 1 << 20U;
  const cluster::LogFile file(folder_ / topology);
  const std::uint64_t end = file.size();
  const auto send = [&](std::uint64_t offset, const std::string& bytes) {
    const std::string url = fmt::format("host-logs/{}/{}?offset={}&start={}", net::url_escape(topology),
                                        net::url_escape(source_), offset, file.start());
    shipped_[topology] =
        std::stoull(nimbus_.call({.method = "POST", .url = url, .body = bytes, .patience = 5s}));
  };
  if (shipped_.contains(topology) && shipped_[topology] >= end) return;
  file.trim();
  if (!shipped_.contains(topology)) send(0, "");
  while (shipped_[topology] < end) {
    const std::uint64_t offset = std::max(shipped_[topology], file.start());
    send(offset, file.read(offset, chunk));
  }
}

}  // namespace gale::supervisor
