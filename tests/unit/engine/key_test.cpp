#include <sys/mman.h>
#include <unistd.h>

#include <gale/kit/key_hash.hpp>
#include <set>

#include "routing/key_group.hpp"
#include "unit/engine/fixtures.hpp"
#include "wire/codec.hpp"

namespace gale::test {
namespace {

// Stored state rests on these values, so a change to any of them is a change of format.
TEST(KeyHash, IsTheSameInEveryRelease) {
  const std::vector<std::pair<Data, std::uint64_t>> known{
      {nullptr, 0xc77b3abb6f87acd9},
      {true, 0x85671091eda75eb5},
      {-1, 0x69ac43b1fe168c79},
      {1.5, 0x70e946296b919ba9},
      {"", 0xd0a66a65c7528968},
      {"storm", 0xb8bcd7571b9e1ff4},
      {"fifteen letters", 0x28341b33f4f89228},
      {"sixteen letters!", 0xbbe550e069ed5a2b},
      {Value::binary("storm"), 0xe656765f51cffd8b},
      {Data::list({1, "a"}), 0xad41bc7bab0926d7},
      {Data::map({{"a", 1}, {"b", 2}}), 0xd2cd7ac525d9f30d},
  };
  for (const auto& [key, hash] : known) EXPECT_EQ(kit::hash_value(key), hash) << key.type_name();
  EXPECT_EQ(kit::hash_values(Data::list({"storm", 7}).items()), 0xedda5c8b469a8280);
  EXPECT_EQ(routing::key_group_of(kit::hash_value("storm")), 47292);
  EXPECT_EQ(routing::owner_of(47292, 100), 72);
}

TEST(KeyHash, DependsOnAllOfATextAndOnNothingAroundIt) {
  Random random(1);
  std::string memory = random_bytes(random, 4096 + 64);  // So some texts span two pages.
  std::set<std::uint64_t> of_zeros;
  for (std::size_t size = 0; size <= 20; ++size) {
    EXPECT_TRUE(of_zeros.insert(kit::hash_value(std::string(size, '\0'))).second);
    for (std::size_t at = 0; at < 4096; ++at) {
      const std::string_view text = std::string_view(memory).substr(at, size);
      std::string copy(text);
      ASSERT_EQ(kit::hash_value(text), kit::hash_value(copy));
      if (size == 0) continue;
      copy[at % size] ^= 1;
      ASSERT_NE(kit::hash_value(text), kit::hash_value(copy));
    }
  }
}

TEST(ShortText, IsHashedAndPackedUpToTheEndOfMappedMemory) {
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  void* mapping = ::mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_EQ(::mprotect(mapping, page, PROT_READ | PROT_WRITE), 0);
  const std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  char* last_letters = static_cast<char*>(mapping) + page - letters.size();
  letters.copy(last_letters, letters.size());
  for (std::size_t start = 0; start <= letters.size(); ++start) {
    for (std::size_t size = 0; start + size <= letters.size(); ++size) {
      const Value text = std::string_view(last_letters + start, size);
      EXPECT_EQ(kit::hash_value(text), kit::hash_value(letters.substr(start, size)));
      wire::Buffer buffer;
      wire::append_list(buffer, {&text, 1});
      EXPECT_EQ(buffer.view().substr(wire::list_head_size + 1), letters.substr(start, size));
    }
  }
  ::munmap(mapping, 2 * page);
}

TEST(KeyGroups, AreDealtToTasksInEvenUnbrokenRanges) {
  constexpr std::uint32_t groups = 1U << routing::key_group_bits;
  EXPECT_EQ(routing::key_group_of(~std::uint64_t{0}), groups - 1);
  for (const std::uint32_t tasks : {1U, 2U, 7U, 1000U, topology::max_tasks}) {
    std::vector<std::uint32_t> owners(groups);
    std::vector<std::uint32_t> shares(tasks);
    for (std::uint32_t group = 0; group < groups; ++group)
      ++shares.at(owners[group] = routing::owner_of(group, tasks));
    EXPECT_TRUE(std::ranges::is_sorted(owners));
    EXPECT_LE(std::ranges::max(shares) - std::ranges::min(shares), 1);
  }
}

}  // namespace
}  // namespace gale::test
