// Hears from the kernel when files grow and folders change. One thread.
//
// It only makes following prompt: network file systems report nothing, and watches can run out, so
// its user also looks for itself now and then.
#pragma once

#include <sys/inotify.h>

#include <array>
#include <cstring>
#include <set>
#include <string>

#include "descriptor.hpp"

namespace gale::file {

class Changes {
 public:
  struct Heard {
    std::set<int> written;  ///< By their watches.
    bool names_changed = false;
  };

  /// Readable when there is something to `take`.
  [[nodiscard]] const Descriptor& descriptor() const { return inotify_; }

  int watch_file(const Descriptor& file) {
    return ::inotify_add_watch(inotify_.get(), file.alias().c_str(), IN_MODIFY | IN_MOVE_SELF);
  }
  void watch_folder(const std::string& path) {
    ::inotify_add_watch(inotify_.get(), path.c_str(), IN_CREATE | IN_MOVED_TO | IN_ONLYDIR);
  }
  void forget(int watch) { ::inotify_rm_watch(inotify_.get(), watch); }

  Heard take() {
    Heard heard;
    std::array<char, 4096> events{};
    const ssize_t size = ::read(inotify_.get(), events.data(), events.size());
    for (ssize_t at = 0; at < size;) {
      inotify_event event{};
      std::memcpy(&event, &events[at], sizeof event);
      if (event.mask == IN_MODIFY) {
        heard.written.insert(event.wd);
      } else {
        heard.names_changed = true;
      }
      at += static_cast<ssize_t>(sizeof event + event.len);
    }
    return heard;
  }

 private:
  Descriptor inotify_{::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
};

}  // namespace gale::file
