// Components that emit many tuples in one call.
#pragma once

#include <sys/mman.h>

#include "plugins/journal.hpp"

namespace gale::probes {

/// Emits the numbers below 1000 and their negatives in two calls, with the numbers as ids.
class Rows : public Spout {
 public:
  static void describe(Description& d) { d.output({"value", "negative"}); }
  explicit Rows(const Context& c) : journal_(c) {}

  Next next(SpoutOutput& out) {
    const std::int64_t first = next_;
    std::vector<Value> values;
    for (; next_ < first + 500; ++next_) values.insert(values.end(), {next_, -next_});
    out.with_id(first).emit_rows(values, 2);
    return next_ < 1000 ? Next::more : Next::finished;
  }
  void ack(Id id) { journal_.write("ack", static_cast<std::int64_t>(id)); }

 private:
  Journal journal_;
  std::int64_t next_ = 0;
};

/// Emits each text of up to 40 bytes once alone and once with all the others. They end where mapped
/// memory does, so reading past one is a crash.
class Brink : public Bolt {
 public:
  static void describe(Description& d) { d.output({"word"}); }

  static void execute(const Tuple& /*in*/, Output& out) {
    const auto page = static_cast<std::size_t>(::getpagesize());
    auto* memory =
        static_cast<char*>(::mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (::mprotect(memory, page, PROT_READ | PROT_WRITE) != 0) throw Fatal("cannot map a page");
    const char* end = std::fill_n(memory, page, 'b');
    std::vector<Value> texts;
    for (std::size_t size = 0; size <= 40; ++size)
      out.emit(texts.emplace_back(std::string_view(end - size, size)));
    out.emit_rows(texts, 1);
    ::munmap(memory, 2 * page);
  }
};

}  // namespace gale::probes
