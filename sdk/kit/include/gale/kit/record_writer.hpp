// Spells tuples as lines of text, JSON objects or CSV rows. It never changes, so any thread may use it.
#pragma once

#include <gale/kit/record_format.hpp>
#include <string>
#include <vector>

namespace gale::kit {

class RecordWriter {
 public:
  /// `inputs` has the field names of each kind of tuple. CSV gets a column for every name among them.
  /// With `escape_formulas`, CSV text that a spreadsheet would run gets an apostrophe before it.
  RecordWriter(Syntax syntax, const std::vector<Names>& inputs, bool escape_formulas);

  /// What precedes the first record, with its newline; empty except for CSV.
  [[nodiscard]] const std::string& header() const { return header_; }

  /// Appends one record and its newline. If it throws Reject, `out` is as it was.
  void append(std::string& out, std::size_t input, Values values) const;

 private:
  void append_object(std::string& out, std::size_t input, Values values) const;
  void append_row(std::string& out, std::size_t input, Values values) const;
  void append_cell(std::string& out, Value value) const;

  Syntax syntax_;
  bool escape_formulas_;
  std::string header_;
  std::vector<Names> keys_;                          // for each input: `"a":`, `,"b":`, ...
  std::vector<std::vector<std::size_t>> positions_;  // for each input and column; too large if absent
};

/// The size of the whole records at the start of `text`, which a RecordWriter wrote.
std::size_t whole_records(std::string_view text, Syntax syntax);
/// Where each of them ends.
std::vector<std::size_t> record_ends(std::string_view text, Syntax syntax);

}  // namespace gale::kit
