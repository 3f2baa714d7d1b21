#include "checkpoint/archive.hpp"

#include "storage/blob.hpp"
#include "support/sandbox.hpp"
#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

using checkpoint::Part;

class Archived : public testing::Test {
 protected:
  Part write(checkpoint::Stamp stamp, const std::string& label) {
    const checkpoint::Draft draft = checkpoint::Draft::of(stamp, label, "the content of " + label);
    archive.write(draft);
    return draft.part;
  }

  /// As a new process does.
  void read_all() {
    checkpoint::Archive fresh(folder);
    for (const Part& part : fresh.manifest(committed)->parts()) static_cast<void>(fresh.read(part));
  }

  Sandbox box;
  storage::BlobFolder folder{box.path()};
  checkpoint::Archive archive{folder};
  checkpoint::Manifest manifest{
      {{"count",
        {"b", "a"},
        {1},
        {{"totals", topology::StateKind::keyed, "int64", 3, true}},
        {{{{write({1, 2}, "old.state"), write({2, 10}, "new.state")}}, write({2, 10}, "output")}, {{{}}}}}},
      {write({2, 10}, "letters")}};
  control::Checkpoint committed = archive.write_manifest({2, 10}, manifest);
};

TEST_F(Archived, ManifestComesBackWhole) {
  EXPECT_EQ(*checkpoint::Archive(folder).manifest(committed), manifest);
  EXPECT_EQ(archive.read(manifest.letters[0]), "the content of letters");
  EXPECT_EQ(*archive.manifest({}), checkpoint::Manifest());
}

TEST_F(Archived, FileThatIsCutAlteredReplacedNewerOrMissingIsRefusedByName) {
  ASSERT_EQ(folder.list().size(), 5);
  for (const std::string& name : folder.list()) {
    const std::string whole = box.read(name);
    const auto expect_refusal = [&](const std::string& cause) {
      EXPECT_THAT([&] { read_all(); }, throws(fmt::format("{} {}", (box / name).string(), cause)));
    };
    for (const std::string& damaged :
         {std::string(), whole.substr(0, whole.size() - 1), whole.substr(0, whole.size() - 1) + "?"}) {
      box.write(name, damaged);
      expect_refusal("is damaged");
    }
    storage::write_blob(box / name, {"checkpoint", 1}, "sound, but another");
    expect_refusal("is damaged: it is not the file");
    storage::write_blob(box / name, {"checkpoint", 2}, "");
    expect_refusal("has format 2, from a newer version");
    folder.remove(name);
    expect_refusal("is missing");
    box.write(name, whole);
  }
  EXPECT_NO_THROW(read_all());
}

TEST_F(Archived, SweepRemovesOnlyWhatNoCheckpointCanNeed) {
  Names kept = folder.list();
  for (const char* name :
       {"2.11.next.state", "2.100.next.state", "3.1.next.state", "10.1.manifest", "notes"}) {
    box.write(name, "");
    kept.emplace_back(name);
  }
  for (const char* name : {"1.2.manifest", "1.99.given-up.state", "2.9.output", "2.10.new.state.tmp"})
    box.write(name, "");
  archive.sweep(committed);
  EXPECT_THAT(folder.list(), testing::UnorderedElementsAreArray(kept));
}

TEST_F(Archived, SweepRemovesNothingIfTheManifestCannotBeRead) {
  box.append(committed.manifest, "x");
  EXPECT_THAT([&] { checkpoint::Archive(folder).sweep(committed); }, throws("is damaged"));
  EXPECT_EQ(folder.list().size(), 5);
}

}  // namespace
}  // namespace gale::test
