// A way to have the kernel fail or kill a writer in mid-write.
#pragma once

#include <sys/resource.h>

#include <csignal>

namespace gale::file {

/// While it lives, the kernel cuts a write short at `bytes`, and answers the next with SIGXFSZ.
class SizeLimit {
 public:
  SizeLimit(rlim_t bytes, sighandler_t handler) : handler_(std::signal(SIGXFSZ, handler)) {
    ::getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~SizeLimit() {
    ::setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  sighandler_t handler_;
  rlimit before_{};
};

}  // namespace gale::file
