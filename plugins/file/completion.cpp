#include "completion.hpp"

#include <fcntl.h>

#include <gale/kit/record_writer.hpp>

namespace gale::file {

std::size_t complete(const Descriptor& file, std::uint64_t offset, std::string_view records,
                     kit::Syntax syntax, const std::string& name) {
  // One of its own, which can read, and does not append.
  const Descriptor own(::open(file.alias().c_str(), O_RDWR | O_CLOEXEC));
  if (!own) throw_errno("cannot read back '" + name + "'");
  if (own.size() < offset) return 0;
  const std::string found = own.read_at(offset, records.size());
  const std::size_t same = std::ranges::mismatch(found, records).in1 - found.begin();
  // After a power loss, blocks that never reached the disk may read as zeros.
  for (std::size_t i = same; i < found.size(); ++i) {
    if (found[i] != records[i] && found[i] != '\0')
      return kit::whole_records(records.substr(0, same), syntax);
  }
  if (!own.write_at(offset + same, records.substr(same))) throw_errno("cannot write to '" + name + "'");
  ::lseek(file.get(), 0, SEEK_END);  // standard output may not be in append mode
  return records.size();
}

}  // namespace gale::file
