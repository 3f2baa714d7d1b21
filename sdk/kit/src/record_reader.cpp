#include <gale/kit/field_converter.hpp>
#include <gale/kit/json.hpp>
#include <gale/kit/record_reader.hpp>
#include <unordered_map>

#include "csv_reader.hpp"

namespace gale::kit {
namespace {

class LineReader final : public RecordReader {
 public:
  explicit LineReader(const RecordFormat& format) : converter_(format), named_(!format.fields.empty()) {}

  Values parse(std::string_view text) override {
    line_ = text;
    if (named_) converter_.convert({&line_, 1});
    return {&line_, 1};
  }

 private:
  FieldConverter converter_;
  bool named_;
  Value line_;
};

class JsonLineReader final : public RecordReader {
 public:
  explicit JsonLineReader(const RecordFormat& format)
      : converter_(format), names_(format.names()), row_(names_.size()) {
    for (std::size_t i = 0; i < format.fields.size(); ++i) positions_[names_[i]] = i;
  }

  Values parse(std::string_view text) override {
    if (text.find_first_not_of(" \t\r") == std::string_view::npos) return {};
    const Value record = json_.parse(text);
    if (positions_.empty()) {
      row_.front() = record;
    } else {
      pick_fields(record);
    }
    return row_;
  }

 private:
  void pick_fields(Value record) {
    if (!record.is(GALE_MAP))
      throw Reject(std::string("expected a JSON object, found ") + record.type_name());
    std::ranges::fill(row_, Value());
    const Values pairs = record.items();
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
      if (const auto found = positions_.find(pairs[i].text()); found != positions_.end()) {
        row_[found->second] = pairs[i + 1];
      }
    }
    converter_.convert(row_);
  }

  JsonReader json_;
  FieldConverter converter_;
  Names names_;
  std::unordered_map<std::string_view, std::size_t> positions_;
  std::vector<Value> row_;
};

}  // namespace

std::unique_ptr<RecordReader> RecordReader::create(const RecordFormat& format) {
  switch (format.syntax) {
    case Syntax::jsonl: return std::make_unique<JsonLineReader>(format);
    case Syntax::csv: return std::make_unique<CsvReader>(format);
    default: return std::make_unique<LineReader>(format);
  }
}

}  // namespace gale::kit
