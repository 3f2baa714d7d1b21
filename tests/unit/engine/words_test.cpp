#include "split/words.hpp"

#include <iterator>
#include <sstream>

#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

TEST(WordsOfAText, AreThoseThatAStreamReadsWithEitherSetOfInstructions) {
  for_each_seed(300, [](std::uint64_t seed) {
    Random random(seed);
    std::string text = random_bytes(random, random.one_in(3) ? 64 * random.below(4) : random.below(300));
    const std::uint32_t word_size = random.between(1, 100);
    for (char& byte : text) byte = random.one_in(word_size) ? " \t\n\v\f\r"[random.below(6)] : byte;
    std::istringstream stream(text);
    const std::vector<std::string> expected{std::istream_iterator<std::string>(stream), {}};

    std::vector<std::string> found;
    auto find = [&](auto vector_size) {
      found.clear();
      split::for_each_word(vector_size, text, [&](std::string_view word) { found.emplace_back(word); });
    };
    detail::with_basic_instructions(find);
    EXPECT_EQ(found, expected);
    detail::with_best_instructions(find);
    EXPECT_EQ(found, expected);
  });
}

}  // namespace
}  // namespace gale::test
