#include <gale/kit/regex.hpp>

#include "parser.hpp"
#include "selection.hpp"

namespace gale::parse {
namespace {

/// The groups' own names, or else those of `fields` in order.
Names names_of_groups(const RE2& regex, const kit::RecordFormat& format) {
  Names names(regex.NumberOfCapturingGroups());
  for (const auto& [group, name] : regex.CapturingGroupNames()) {
    if (std::ranges::count(names, name) > 0)
      throw std::invalid_argument("`pattern` has two groups named '" + name + "'");
    names[group - 1] = name;
  }
  if (!regex.CapturingGroupNames().empty()) return names;
  if (format.fields.empty()) {
    throw std::invalid_argument(
        "name the groups of `pattern`, as in (?P<word>\\w+), or list their names in `fields`");
  }
  if (format.fields.size() != names.size()) {
    throw std::invalid_argument("`pattern` has " + std::to_string(names.size()) +
                                " groups, but `fields` names " + std::to_string(format.fields.size()) +
                                "; (?:...) groups without capturing");
  }
  return format.names();
}

class RegexParser final : public Parser {
 public:
  RegexParser(const kit::RecordFormat& format, const std::string& pattern)
      : regex_(kit::compile_regex(pattern)),
        selection_(format, names_of_groups(*regex_, format), "`pattern`"),
        groups_(regex_->NumberOfCapturingGroups() + 1) {}

  [[nodiscard]] Names fields() const override { return selection_.fields(); }

  Values parse(std::string_view text) override {
    if (!regex_->Match(text, 0, text.size(), RE2::UNANCHORED, groups_.data(),
                       static_cast<int>(groups_.size())))
      throw Reject("`pattern` matches nowhere in the value");
    return selection_.pick([&](std::size_t position) {
      const re2::StringPiece group = groups_[position + 1];
      return group.data() == nullptr ? Value() : Value(std::string_view(group));
    });
  }

 private:
  std::unique_ptr<const RE2> regex_;
  Selection selection_;
  std::vector<re2::StringPiece> groups_;
};

}  // namespace

std::unique_ptr<Parser> regex_parser(const kit::RecordFormat& format, const std::string& pattern) {
  try {
    return std::make_unique<RegexParser>(format, pattern);
  } catch (const Reject& problem) {
    throw std::invalid_argument(std::string("`pattern` ") + problem.what());
  }
}

}  // namespace gale::parse
