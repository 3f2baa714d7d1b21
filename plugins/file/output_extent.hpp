// How much a run has left in its output, so that a resume can say what is missing there. It is a number in
// the run's folder, which the tasks of a component share. One thread.
#pragma once

#include <gale/context.hpp>
#include <string>

#include "descriptor.hpp"

namespace gale::file {

class OutputExtent {
 public:
  /// The first task of a `gale run` warns if the output lacks what was noted. Create it before writing.
  explicit OutputExtent(const Context& context);

  /// Records have been written.
  void note();

 private:
  [[nodiscard]] bool is_stream() const;
  [[nodiscard]] std::uint64_t size() const;

  std::string path_;
  Descriptor file_;
  std::uint64_t noted_ = 0;
};

}  // namespace gale::file
