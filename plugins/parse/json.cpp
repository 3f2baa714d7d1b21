#include <re2/re2.h>

#include <gale/kit/record_reader.hpp>

#include "parser.hpp"

namespace gale::parse {
namespace {

/// Finds where a text stops being JSON, which simdjson does not tell.
class SyntaxCheck {
 public:
  explicit SyntaxCheck(std::string_view text) : rest_(text), size_(text.size()) {}

  std::optional<std::size_t> first_fault() {
    if (value(0) && skip_space().empty()) return {};
    return size_ - rest_.size();
  }

 private:
  bool value(std::uint32_t depth) {
    static const RE2 scalar(R"(true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)");
    if (depth > GALE_MAX_NESTING) return false;
    if (take('[')) return items(']', [&] { return value(depth + 1); });
    if (take('{')) return items('}', [&] { return string() && take(':') && value(depth + 1); });
    return rest_.starts_with("\"") ? string() : RE2::Consume(&rest_, scalar);
  }
  template <class Item>
  bool items(char closer, Item item) {
    if (take(closer)) return true;
    while (item()) {
      if (!take(',')) return take(closer);
    }
    return false;
  }
  bool string() {
    static const RE2 content(R"((?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[[:xdigit:]]{4})*)", RE2::Latin1);
    return take('"') && RE2::Consume(&rest_, content) && rest_.starts_with("\"") && take('"');
  }
  bool take(char mark) {
    if (skip_space().empty() || rest_[0] != mark) return false;
    rest_.remove_prefix(1);
    return true;
  }
  re2::StringPiece skip_space() {
    rest_.remove_prefix(std::min(std::string_view(rest_).find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_;
  }

  re2::StringPiece rest_;
  std::size_t size_;
};

class JsonParser final : public Parser {
 public:
  explicit JsonParser(const kit::RecordFormat& format)
      : fields_(format.names()), reader_(kit::RecordReader::create(format)) {}

  [[nodiscard]] Names fields() const override { return fields_; }

  Values parse(std::string_view text) override {
    try {
      return reader_->parse(text);
    } catch (const Reject& problem) {
      const std::optional<std::size_t> fault = SyntaxCheck(text).first_fault();
      if (!fault) throw;
      throw Reject(place_in(text, *fault) + ": " + problem.what());
    }
  }

 private:
  Names fields_;
  std::unique_ptr<kit::RecordReader> reader_;
};

}  // namespace

std::unique_ptr<Parser> json_parser(const kit::RecordFormat& format) {
  return std::make_unique<JsonParser>(format);
}

}  // namespace gale::parse
