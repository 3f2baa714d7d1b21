// `gale`'s end of the inspection protocol. One thread, which the worker does not outlive.
#pragma once

#include <gale/data.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "os/files.hpp"
#include "os/process.hpp"

namespace gale::plugin {

/// A library that cannot be loaded, or that crashed, hung or printed. The text names its file.
class LibraryError : public Error {
 public:
  using Error::Error;
};

class Inspection {
 public:
  /// `worker` is the path of gale-worker. It is started when needed, and again after a failure.
  Inspection(os::Path worker, Duration patience) : worker_(std::move(worker)), patience_(patience) {}

  /// Throws LibraryError. `activity` completes "while being ...".
  Data ask(Value request, std::string_view activity);

 private:
  void start();

  os::Path worker_;
  Duration patience_;
  os::Descriptor socket_;
  std::optional<os::Process> process_;
};

}  // namespace gale::plugin
