// What several of the engine's unit tests need.
#pragma once

#include <gmock/gmock.h>

#include <gale/data.hpp>
#include <vector>

#include "simulation/simulator/plan_builder.hpp"
#include "simulation/simulator/random.hpp"
#include "simulation/simulator/seeds.hpp"
#include "transport/outlet.hpp"
#include "wire/frame.hpp"

namespace gale::test {

using sim::for_each_seed;
using sim::PlanBuilder;
using sim::Random;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using topology::GroupingType;

template <class Exception = Error>
auto throws(const std::string& part) {
  return testing::ThrowsMessage<Exception>(HasSubstr(part));
}

class RecordingOutlet final : public transport::Outlet {
 public:
  void send(wire::Buffer frame) override { frames.push_back(std::move(frame).release()); }
  void send_to_acker(std::uint32_t /*acker*/, wire::Buffer frame) override {
    for_ackers.push_back(std::move(frame).release());
  }

  std::vector<wire::Frame> frames;
  std::vector<wire::Frame> for_ackers;
};

inline std::string random_bytes(Random& random, std::size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random.bits());
  return bytes;
}

/// Of any type, with numbers and lengths around the points where msgpack changes its form.
inline Data random_value(Random& random, std::uint32_t depth = 3) {
  const auto length = [&] { return random.one_in(8) ? random.between(250, 260) : random.below(40); };
  switch (random.below(depth == 0 ? 6 : 8)) {
    case 0: return {};
    case 1: return random.one_in(2);
    case 2: return static_cast<std::int64_t>(random.bits()) >> random.below(64);
    case 3:
      return random.one_in(2) ? static_cast<double>(random.below(300)) : std::bit_cast<double>(random.bits());
    case 4: return random_bytes(random, length());
    case 5: return Value::binary(random_bytes(random, length()));
    default: break;
  }
  std::vector<Data> owners(std::size_t{2} * (random.one_in(10) ? 17 : random.below(3)));
  for (Data& item : owners) item = random_value(random, depth - 1);
  const std::vector<Value> items(owners.begin(), owners.end());
  return random.one_in(2) ? Value::list(items) : Value::map(items);
}

/// A number within that many lists.
inline Data nested(std::uint32_t depth) {
  Data value = 1;
  for (; depth > 0; --depth) value = Data::list({value});
  return value;
}

}  // namespace gale::test
