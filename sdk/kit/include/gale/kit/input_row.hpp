// The fields of all a bolt's inputs as one row, in which those that an input lacks are null. One thread.
#pragma once

#include <gale/event_time.hpp>

namespace gale::kit {

class InputRow {
 public:
  explicit InputRow(const Context& context) : fields_(late_fields(context)) {
    for (const Input& input : context.inputs()) {
      std::vector<std::size_t>& places = places_.emplace_back();
      for (const std::string& field : input.fields)
        places.push_back(std::ranges::find(fields_, field) - fields_.begin());
      if (input.fields != fields_) row_.resize(fields_.size());
    }
  }

  [[nodiscard]] const Names& fields() const { return fields_; }

  /// Valid until the next call, and no longer than the input.
  Values of(const Tuple& in) {
    if (row_.empty()) return in.values();
    std::ranges::fill(row_, Value());
    for (std::size_t i = 0; i < in.values().size(); ++i) row_[places_[in.input()][i]] = in.values()[i];
    return row_;
  }

 private:
  Names fields_;
  std::vector<std::vector<std::size_t>> places_;
  std::vector<Value> row_;  ///< Empty if the inputs are alike.
};

}  // namespace gale::kit
