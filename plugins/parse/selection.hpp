// Picks the declared fields from the parts that a format finds, and gives them their types. One thread.
#pragma once

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <gale/kit/field_converter.hpp>
#include <stdexcept>

namespace gale::parse {

class Selection {
 public:
  /// `parts` has a name for each part, empty if it has none. With no `fields`, all named ones are picked.
  Selection(const kit::RecordFormat& format, const Names& parts, const std::string& owner)
      : converter_(format) {
    Names named = parts;
    std::erase(named, "");
    fields_ = format.fields.empty() ? named : format.names();
    for (const std::string& field : fields_) {
      positions_.push_back(std::ranges::find(parts, field) - parts.begin());
      if (positions_.back() < parts.size()) continue;
      throw std::invalid_argument(absl::StrCat("`fields` names '", field, "', but ", owner, " has only ",
                                               absl::StrJoin(named, ", ")));
    }
    values_.resize(fields_.size());
  }

  [[nodiscard]] const Names& fields() const { return fields_; }

  /// `part` gives the value at a position.
  template <class Part>
  Values pick(Part part) {
    std::ranges::transform(positions_, values_.begin(), part);
    converter_.convert(values_);
    return values_;
  }

 private:
  kit::FieldConverter converter_;
  Names fields_;
  std::vector<std::size_t> positions_;
  std::vector<Value> values_;
};

}  // namespace gale::parse
