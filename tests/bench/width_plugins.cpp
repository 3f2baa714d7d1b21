// The components that width.py measures with, on the public SDK.
#include <cmath>
#include <cstring>
#include <gale/plugin.hpp>
#include <random>

namespace {

/// Emits a key and a payload, as fast as they are taken. A tuple's number alone decides what it has.
class Seeded : public gale::Spout {
 public:
  static void describe(gale::Description& d) {
    d.output({"key", "payload"}).position("emitted");
    d.required<std::int64_t>("count", "Tuples for each task.").at_least(0);
    d.option<std::int64_t>("keys", 1000, "How many there are to draw from.").at_least(1);
    d.option<std::int64_t>("key_bytes", digits, "The size of a key.").at_least(digits);
    d.option<std::int64_t>("payload_bytes", 2, "The size of a payload.").at_least(0);
    d.option<bool>("skew", false, "Draw keys by Zipf's law, in place of evenly.");
    d.optional<std::string>("direct_to", "A bolt, to whose tasks it emits in turn.");
  }
  explicit Seeded(const gale::Context& c)
      : count_(c.option<std::uint64_t>("count")),
        keys_(c.option<std::uint64_t>("keys")),
        skew_(c.option<bool>("skew")),
        seed_(c.task_index() * count_),
        key_(c.option<std::size_t>("key_bytes"), '/'),
        payload_(c.option<std::size_t>("payload_bytes"), ' ') {
    std::mt19937_64 random(seed_);
    for (char& letter : payload_) letter = static_cast<char>('a' + (random() % 26));
    if (c.has("direct_to")) receivers_ = c.tasks_of(c.option<std::string>("direct_to"));
    if (const auto saved = gale::saved_positions(c); !saved.empty())
      emitted_ = saved.at(c.task_index()).integer();
  }

  [[nodiscard]] gale::Data position() const { return emitted_; }

  gale::Next next(gale::SpoutOutput& out) {
    if (emitted_ == count_) return gale::Next::finished;
    spell(draw());
    if (receivers_.empty())
      out.emit(key_, payload_);
    else
      out.to_task(receivers_[emitted_ % receivers_.size()]).emit(key_, payload_);
    ++emitted_;
    return gale::Next::more;
  }

 private:
  static constexpr std::int64_t digits = 8;

  /// With skew, the key of rank r comes in proportion to log(1 + 1/r), which is close to 1/r.
  [[nodiscard]] std::uint64_t draw() const {
    std::uint64_t bits = (seed_ + emitted_ + 1) * 0x9e3779b97f4a7c15;
    bits = ((bits ^ (bits >> 32U)) * 0xbf58476d1ce4e5b9) >> 32U;
    if (!skew_) return (bits * keys_) >> 32U;
    return static_cast<std::uint64_t>(std::exp2(static_cast<double>(bits) * 0x1p-32 * key_bits_)) - 1;
  }

  /// A letter for each four bits, at the key's end. One store writes them, so that reading it does not stall.
  void spell(std::uint64_t number) {
    constexpr std::uint64_t low_halves = 0x0f0f0f0f;
    const std::uint64_t letters =
        ((number & low_halves) | (((number >> 4U) & low_halves) << 32U)) + 0x6161616161616161;
    std::memcpy(key_.data() + key_.size() - digits, &letters, digits);
  }

  std::uint64_t count_;
  std::uint64_t keys_;
  double key_bits_ = std::log2(keys_ + 1);
  bool skew_;
  std::uint64_t seed_;
  std::string key_;
  std::string payload_;
  std::vector<std::uint32_t> receivers_;
  std::uint64_t emitted_ = 0;
};

class ByLetter : public gale::Grouping {
 public:
  explicit ByLetter(const gale::Context& c) : key_(c.first_field()), tasks_(c.task_count()) {}

  void choose(const gale::Tuple& tuple, std::vector<std::uint32_t>& chosen) const {
    chosen.push_back(static_cast<unsigned char>(tuple.text(key_).front()) % tasks_);
  }

 private:
  gale::Field key_;
  std::uint32_t tasks_;
};

}  // namespace

GALE_PLUGIN(gale::spout<Seeded>("seeded"), gale::grouping<ByLetter>("by_letter"))
