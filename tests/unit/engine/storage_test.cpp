#include "coordination/local_store.hpp"
#include "storage/blob.hpp"
#include "support/sandbox.hpp"
#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

using coordination::Lifetime;

constexpr storage::BlobFormat sample_format{"sample", 2};

TEST(Blob, GivesBackAnyContent) {
  const Sandbox box;
  Random random(1);
  for (const std::string& content : {std::string(), std::string("\n\n"), random_bytes(random, 100'000)}) {
    storage::write_blob(box / "blob", sample_format, content);
    EXPECT_EQ(storage::read_blob(box / "blob", sample_format), content);
  }
}

TEST(Blob, IsRefusedByNameWhereverItIsChangedOrCut) {
  const Sandbox box;
  storage::write_blob(box / "blob", sample_format, "two\nlines");
  const std::string whole = box.read("blob");
  const auto read = [&] { storage::read_blob(box / "blob", sample_format); };
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 0x40;
    for (const std::string& damaged : {changed, whole.substr(0, at), whole + whole[at]}) {
      box.write("blob", damaged);
      EXPECT_THAT(read, throws((box / "blob is damaged").string())) << at;
    }
  }
}

TEST(Blob, OfANewerFormatOrAnotherKindIsRefusedByName) {
  const Sandbox box;
  const auto read = [&] { storage::read_blob(box / "blob", sample_format); };
  storage::write_blob(box / "blob", {"sample", 3}, "content");
  EXPECT_THAT(read, throws((box / "blob has format 3, from a newer version").string()));
  storage::write_blob(box / "blob", {"other", 2}, "content");
  EXPECT_THAT(read, throws((box / "blob").string()));
}

TEST(LocalStore, WritesOnlyOverTheVersionThatWasRead) {
  const Sandbox box;
  coordination::LocalStore store(box / "store");
  EXPECT_FALSE(store.compare_and_set("a", 1, "absent", Lifetime::durable));
  EXPECT_TRUE(store.compare_and_set("a", 0, "first", Lifetime::durable));
  const std::uint64_t changes = store.changes();
  EXPECT_FALSE(store.compare_and_set("a", 0, "stale", Lifetime::durable));
  EXPECT_EQ(std::pair(store.get("a")->text, store.changes()), std::pair(std::string("first"), changes));
  EXPECT_TRUE(store.compare_and_set("a", store.get("a")->version, "second", Lifetime::durable));
  EXPECT_GT(store.changes(), changes);
}

TEST(LocalStore, ListsTheNamesDirectlyBelowAPath) {
  const Sandbox box;
  coordination::LocalStore store(box / "store");
  for (const char* path : {"t/b/x", "t/b/y", "t/a", "t/a-z/x", "t2/c", "t"})
    store.set(path, "", Lifetime::ephemeral);
  EXPECT_THAT(store.list("t"), ElementsAre("a", "a-z", "b"));
  EXPECT_THAT(store.list("t/a"), IsEmpty());
}

TEST(LocalStore, KeepsOnlyDurableRecordsForTheNextProcess) {
  const Sandbox box;
  {
    coordination::LocalStore store(box / "store");
    store.set("t/v1.2/a.b", "old", Lifetime::durable);
    store.set("t/v1.2/a.b", "new", Lifetime::durable);
    store.set("t/v1.2/seen", "now", Lifetime::ephemeral);
  }
  box.write("store/t/v1.2/half.record.tmp", "left by a crash");
  const coordination::LocalStore store(box / "store");
  EXPECT_THAT(store.list("t/v1.2"), ElementsAre("a.b"));
  EXPECT_EQ(store.get("t/v1.2/a.b")->text, "new");
}

TEST(LocalStore, RefusesADamagedRecordByName) {
  const Sandbox box;
  coordination::LocalStore(box / "store").set("a", "text", Lifetime::durable);
  box.append("store/a.record", "x");
  EXPECT_THAT([&] { return coordination::LocalStore(box / "store").changes(); },
              throws("a.record is damaged"));
}

}  // namespace
}  // namespace gale::test
