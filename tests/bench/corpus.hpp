// The source of the word count workload.
#pragma once

#include <fstream>
#include <iterator>
#include <sstream>

#include "meter.hpp"

namespace bench {

/// Emits a text's lines over and over.
class Corpus : public gale::Spout {
 public:
  static void describe(gale::Description& d) {
    d.output({"line"});
    d.required<std::string>("path", "The text.");
    Meter::describe(d);
  }
  explicit Corpus(const gale::Context& c) : meter_(c) {
    std::ifstream file(c.option<std::string>("path"));
    for (std::string line; std::getline(file, line);) {
      std::istringstream words(line);
      lines_.push_back({line, std::distance(std::istream_iterator<std::string>(words), {})});
    }
    if (lines_.empty()) throw std::invalid_argument("the text cannot be read, or is empty");
  }

  [[nodiscard]] gale::Data position() const { return meter_.tick(); }

  gale::Next next(gale::SpoutOutput& out) {
    std::int64_t words = 0;
    std::size_t at = meter_.tick() * Meter::tick_size % lines_.size();
    for (std::int64_t i = 0; i < Meter::tick_size; ++i) {
      out.emit(lines_[at].text);
      words += lines_[at].words;
      if (++at == lines_.size()) at = 0;
    }
    return meter_.end_tick(words, words, out);
  }

 private:
  struct Line {
    std::string text;
    std::int64_t words;
  };

  Meter meter_;
  std::vector<Line> lines_;
};

}  // namespace bench
